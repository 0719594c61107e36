-- The analysis's queries. Each is called by the name in the line above it.
-- Those that scan `runs` come last.

-- name: version
SELECT user_version FROM pragma_user_version;

-- name: job
SELECT ticket, directory, duration_ns, exit_status, signal, is_complete, stop_site FROM job;

-- name: has_digest
SELECT total(digest = ?) FROM job;

-- name: job_command
SELECT value FROM job, json_each(job.command);

-- name: totals
SELECT (SELECT total(runs) FROM processes) AS runs,
       (SELECT total(dropped_events) FROM processes) AS dropped_events,
       (SELECT total(prepare_ns + execute_ns) FROM signatures) AS run_ns,
       (SELECT total(build_ns) FROM builds) AS build_ns,
       (SELECT count(*) FROM graphs WHERE is_function AND NOT EXISTS
            (SELECT * FROM uses WHERE runtime = 'tensorflow')) AS function_bodies;

-- name: count_uses
SELECT count(*) FROM uses;

-- name: runtimes_at_work
SELECT runtime FROM uses
UNION SELECT runtime FROM graphs WHERE id IN (SELECT graph FROM births UNION SELECT graph FROM signatures)
ORDER BY runtime;

-- name: doubts
SELECT code, message FROM doubts ORDER BY code, message;

-- name: processes
SELECT id, runs FROM processes ORDER BY id;

-- Those of the innermost launcher: where srun starts a torchrun on each host, torchrun's.
-- name: ranks
SELECT process, launcher, rank,
       CASE WHEN world_size BETWEEN rank + 1 AND 1 << 28 THEN world_size ELSE 0 END AS world_size
FROM ranks
WHERE rank BETWEEN 0 AND 1 << 28 AND launcher = (
    SELECT launcher FROM ranks
    ORDER BY world_size IS NULL, instr('torchrun open-mpi pmix pmi slurm ', launcher || ' ') LIMIT 1)
ORDER BY rank;

-- name: process_deeds
SELECT id, runs > 0 AS ran, id IN (SELECT process FROM uses) AS was_used,
       id IN (SELECT process FROM graphs
              WHERE unit = 'nodes' AND NOT is_function AND id IN (SELECT graph FROM births))
           AS built_nodes
FROM processes;

-- When the job was at work, in seconds since 1970.
-- name: job_period
SELECT ticket, strftime('%s', started_at) AS began,
       strftime('%s', started_at)
           + coalesce(duration_ns, (SELECT max(last_event_ns) FROM processes), 0) / 1000000000 AS ended
FROM job;

-- name: graphs
SELECT graphs.id, process, runtime, unit, site, parent, runs_before, opened_ns, totals.runs,
       totals.prepare_ns,
       first.number AS first_run, last.number AS last_run
FROM graphs
LEFT JOIN (SELECT graph, max(runs) AS runs, total(prepare_ns) AS prepare_ns,
                  min(first_run) AS first_run, max(last_run) AS last_run
           FROM signatures GROUP BY graph) AS totals ON totals.graph = graphs.id
LEFT JOIN runs AS first ON first.id = totals.first_run
LEFT JOIN runs AS last ON last.id = totals.last_run
WHERE NOT is_function
ORDER BY graphs.id;

-- name: sessions
SELECT graph, site, runs_before, opened_ns, closed_ns, prepare_ns
FROM sessions WHERE site IS NOT NULL ORDER BY id;

-- The runs that can end a round: a thread's first after adding, and a signature's first.
-- name: turns
SELECT signatures.graph, thread, number, follows_birth, runs.id = first_run AS is_first, newest,
       signatures.runs AS uses, begin_ns, runs.prepare_ns, runs.execute_ns, fastest_ns,
       sessions.closed_ns AS session_closed_ns
FROM runs
JOIN signatures ON signatures.id = signature
JOIN sessions ON sessions.id = session
WHERE runs.id IN (SELECT id FROM runs WHERE follows_birth UNION SELECT first_run FROM signatures)
ORDER BY runs.id;

-- name: births
SELECT id, graph, site, thread, runs_before, time_ns, op, count, bytes, position, target, cause
FROM main.births ORDER BY id;

-- name: birth_packs
SELECT data FROM birth_packs ORDER BY id;

-- name: needs_unpacking
SELECT EXISTS (SELECT * FROM birth_packs)
       AND NOT EXISTS (SELECT * FROM sqlite_temp_master WHERE name = 'births');

-- name: make_unpacked_births
CREATE TEMP TABLE births (id INTEGER PRIMARY KEY, graph INTEGER, site INTEGER, thread INTEGER,
                          runs_before INTEGER, time_ns INTEGER, op TEXT, count INTEGER,
                          bytes INTEGER, position INTEGER, target INTEGER, cause TEXT);

-- name: add_unpacked_birth
INSERT OR FAIL INTO temp.births (graph, site, thread, runs_before, time_ns, op, count, bytes,
                                 position, target, cause)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- Whether anything refers to a node by its position.
-- name: has_positions
SELECT EXISTS (SELECT * FROM loop_waits) OR EXISTS (SELECT * FROM op_times)
       OR EXISTS (SELECT * FROM gpu_work) OR EXISTS (SELECT * FROM graphs WHERE parent IS NOT NULL);

-- About how many bytes it takes to judge the capture.
-- name: history_size
SELECT 24 * (SELECT total(births) FROM processes)
       + 256 * (SELECT count(*) FROM births)
       + 512 * ((SELECT count(*) FROM runs WHERE follows_birth) + (SELECT count(*) FROM signatures)
                + (SELECT count(*) FROM graphs));

-- name: cause_code
SELECT code FROM causes WHERE graph = ? AND cause = ?;

-- name: graph_runtime
SELECT runtime FROM graphs WHERE id = ?;

-- name: builds
SELECT graph, position, site, code, cache, occasion, held, role, is_at_limit, op, change, cause, runs_before,
       (SELECT number FROM runs WHERE id = last_run) AS last_call, calls, time_ns, build_ns, call_ns
FROM births
JOIN builds USING (graph, position)
LEFT JOIN (SELECT graph, newest AS position, last_run, runs AS calls, execute_ns AS call_ns
           FROM signatures) USING (graph, position)
WHERE role != 'internal'
ORDER BY births.id;

-- name: limit_hit
SELECT site, cause FROM fallbacks WHERE graph = ? AND position = ? AND kind = 'limit' ORDER BY rowid;

-- name: graph_breaks
SELECT graph, process, runtime, unit, fallbacks.site, kind = 'skip' AS is_skip, cause
FROM fallbacks JOIN graphs ON graphs.id = graph WHERE kind != 'limit' ORDER BY fallbacks.rowid;

-- name: autograd_ops
SELECT graph, site, op, count, in_pass FROM autograd_ops JOIN autograd_sites USING (graph, site);

-- name: autograd_sites
SELECT graph, site, live, spent, source, holder, user, reachable, models, garbage
FROM autograd_sites;

-- name: autograd_climbs
SELECT graph, site, clock, role, times, first_step, steps, rises, stall, deepenings, sums, nodes,
       served, freed, first_bytes, last_bytes, begin_ns, end_ns, last_run
FROM autograd_climbs WHERE rises > 0;

-- name: backward_passes
SELECT id, runs, execute_ns, sum(runs) OVER () AS all_runs
FROM signatures WHERE graph = ? ORDER BY execute_ns DESC LIMIT 1;

-- name: backward_sites
SELECT DISTINCT site FROM signatures WHERE graph = ? AND site IS NOT NULL;

-- A block stands for its runs with their mean.
-- name: early_passes
SELECT begin_ns, execute_ns, graph_size FROM runs
WHERE signature = ?1 AND begin_ns BETWEEN ?2 AND ?3
UNION ALL
SELECT begin_ns, execute_ns / runs, slowest_graph_size FROM run_blocks
WHERE signature = ?1 AND begin_ns BETWEEN ?2 AND ?3
ORDER BY 1 LIMIT ?4;

-- name: late_passes
SELECT begin_ns, execute_ns, graph_size FROM runs
WHERE signature = ?1 AND begin_ns BETWEEN ?2 AND ?3
UNION ALL
SELECT begin_ns, execute_ns / runs, slowest_graph_size FROM run_blocks
WHERE signature = ?1 AND begin_ns BETWEEN ?2 AND ?3
ORDER BY 1 DESC LIMIT ?4;

-- name: births_up_to
SELECT site, total(count) AS count FROM births WHERE graph = ? AND position <= ? GROUP BY site;

-- name: stack
SELECT origin, file, short_file, line, function, module, offset, source, loop_kind, loop_line,
       loop_source, depth = (SELECT depth FROM sites WHERE id = ?1) AS is_blamed
FROM stacks JOIN frames ON frames.id = frame WHERE site = ?1 ORDER BY depth;

-- name: busy_signatures
SELECT graph, site, runs, prepare_ns + execute_ns AS total_ns, gap_ns,
       (SELECT begin_ns FROM runs WHERE id = first_run) AS begin_ns,
       (SELECT begin_ns + prepare_ns + execute_ns FROM runs WHERE id = last_run) AS end_ns
FROM signatures WHERE runs >= ?1 AND nodes <= ?2 AND bytes <= ?3 AND site IS NOT NULL ORDER BY id;

-- CROSS JOIN keeps the few waits in the outer loop, so that births is not read when there are none.
-- name: loop_waits
SELECT loop_waits.graph, births.site, loop_waits.site AS waiting_site, loop_waits.op
FROM loop_waits CROSS JOIN births USING (graph, position);

-- name: runs_by_site
SELECT site, total(runs) AS runs, total(prepare_ns + execute_ns) AS run_ns
FROM signatures GROUP BY site;

-- name: signatures
SELECT id, graph, site, label, runs, prepare_ns, prepare_ns + execute_ns AS total_ns
FROM signatures WHERE runs > 0 ORDER BY id;

-- name: process_profiles
SELECT id, pid, command, runs, dropped_events, last_event_ns, peak
FROM processes
LEFT JOIN (SELECT process, max(resident_bytes) AS peak FROM memory GROUP BY process) ON process = id
ORDER BY id;

-- name: memory
SELECT time_ns, resident_bytes FROM memory WHERE process = ? ORDER BY time_ns;

-- name: time_span
SELECT (SELECT min(opened_ns) FROM graphs) AS begin_ns,
       (SELECT max(last_event_ns) FROM processes) AS end_ns,
       (SELECT min(begin_ns) FROM signatures JOIN runs ON runs.id = first_run) AS first_run_ns;

-- Deaths, changes in live autograd nodes, and with no count the end of a graph, which is at the
-- latest that of its process.
-- name: deaths
SELECT dropped_ns AS time_ns, graph, births.site, -1 AS count
FROM births JOIN builds USING (graph, position)
JOIN graphs ON graphs.id = graph JOIN processes ON processes.id = process
WHERE dropped_ns < last_event_ns
UNION ALL
SELECT time_ns, graph, site, change FROM autograd_changes
UNION ALL
SELECT coalesce(closed_ns, last_event_ns), graphs.id, NULL, NULL
FROM graphs JOIN processes ON processes.id = process;

-- name: gpu_watches
SELECT dropped, problem FROM gpu_watches ORDER BY rowid;

-- name: gpu_processes
SELECT id, dropped_events = 0 AND id NOT IN (
    SELECT process FROM gpu_watches
    WHERE process IS NOT NULL AND (dropped > 0 OR problem IS NOT NULL)) AS is_whole
FROM processes ORDER BY id;

-- name: gpu_tasks
SELECT id, kind, name FROM gpu_tasks;

-- name: gpu_by_task
SELECT kind, name, count, time_ns, bytes
FROM (SELECT task, count(*) AS count, total(end_ns - begin_ns) AS time_ns, total(bytes) AS bytes
      FROM gpu_work GROUP BY task)
JOIN gpu_tasks ON id = task;

-- name: gpu_by_node
SELECT site, op, work.count, work.time_ns, work.bytes
FROM (SELECT graph, position, count(*) AS count, total(end_ns - begin_ns) AS time_ns,
             total(bytes) AS bytes
      FROM gpu_work WHERE position IS NOT NULL GROUP BY graph, position) AS work
JOIN births USING (graph, position);

-- name: gpu_work
SELECT process, task, thread, coalesce(launch_ns, begin_ns) AS launch_ns, device, stream, begin_ns,
       end_ns, bytes
FROM gpu_work WHERE begin_ns BETWEEN 0 AND end_ns ORDER BY begin_ns;

-- name: run_spans
SELECT process, thread, runs.id, begin_ns, begin_ns + runs.prepare_ns + execute_ns AS end_ns
FROM runs JOIN sessions ON sessions.id = session JOIN graphs ON graphs.id = graph;

-- name: runs
SELECT id, signature, thread, begin_ns, prepare_ns, execute_ns, graph_size FROM runs ORDER BY id;

-- name: run_blocks
SELECT signature, runs, slowest_thread AS thread, slowest_begin_ns AS begin_ns,
       slowest_prepare_ns AS prepare_ns, slowest_execute_ns AS execute_ns,
       slowest_graph_size AS graph_size
FROM run_blocks;

-- name: block_latencies
SELECT signature, latency_ns, runs FROM block_latencies;

-- name: is_sound
SELECT quick_check = 'ok' FROM pragma_quick_check LIMIT 1;
