-- The collector's statements. Each is called by the name in the line above it.

-- name: add_job
INSERT INTO job (ticket, version, command, directory, started_at)
VALUES (?, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%SZ', 'now'));

-- name: end_job
UPDATE job SET duration_ns = ?, exit_status = ?, signal = ?;

-- name: stop_job
UPDATE job SET stop_site = coalesce(stop_site, ?);

-- name: seal
UPDATE job SET is_complete = 1, digest = ?;

-- name: unseal
UPDATE job SET is_complete = 0, digest = NULL;

-- name: add_process
INSERT INTO processes (pid, parent_pid, command) VALUES (?, ?, ?);

-- name: add_rank
INSERT INTO ranks (process, launcher, rank, world_size) SELECT ?, ?, ?, ? EXCEPT SELECT * FROM ranks;

-- name: forget_outer_rank
WITH own AS (SELECT rowid AS id, process FROM ranks WHERE launcher = ?1 AND rank = ?2 AND world_size IS ?3)
DELETE FROM ranks
WHERE rowid IN (SELECT id FROM own)
  AND EXISTS (SELECT * FROM ranks WHERE launcher = ?1 AND world_size IS NOT ?3)
  AND NOT EXISTS (SELECT * FROM own
                  WHERE process IN (SELECT id FROM processes WHERE runs > 0 UNION SELECT process FROM uses));

-- name: find_parent
SELECT max(parent.id) FROM processes AS child JOIN processes AS parent ON parent.pid = child.parent_pid
WHERE child.id = ?;

-- name: update_process
UPDATE processes SET runs = ?2, births = ?3, dropped_events = ?4, last_event_ns = ?5 WHERE id = ?1;

-- name: add_memory
INSERT INTO memory (process, time_ns, resident_bytes) VALUES (?, ?, ?);

-- name: add_frame
INSERT INTO frames (origin, file, short_file, line, function, module, offset, source, loop_kind,
                    loop_line, loop_source)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: next_site
SELECT coalesce(max(site), 0) + 1 FROM stacks;

-- name: add_to_stack
INSERT INTO stacks (site, depth, frame) VALUES (?, ?, ?);

-- name: add_graph
INSERT INTO graphs (process, runtime, unit, site, parent, runs_before, opened_ns)
VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: close_graph
UPDATE graphs SET closed_ns = ?2 WHERE id = ?1;

-- A function can also be cut from a graph that sessions run, which then stays a graph.
-- name: mark_function
UPDATE graphs SET is_function = NOT EXISTS (SELECT * FROM sessions WHERE graph = ?1) WHERE id = ?1;

-- name: add_session
INSERT INTO sessions (graph, site, runs_before, opened_ns) VALUES (?, ?, ?, ?);

-- name: unmark_function
UPDATE graphs SET is_function = 0 WHERE id = ? AND is_function;

-- name: close_session
UPDATE sessions SET closed_ns = ?2 WHERE id = ?1;

-- name: add_birth
INSERT INTO births (graph, site, thread, runs_before, time_ns, op, count, bytes, position, target,
                    cause)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: last_birth
SELECT max(id) FROM births;

-- name: counts_nodes
SELECT EXISTS (SELECT * FROM graphs WHERE id = ? AND unit = 'nodes');

-- name: add_to_birth
UPDATE births SET count = count + ?2, bytes = bytes + ?3 WHERE id = ?1;

-- name: add_birth_pack
INSERT INTO birth_packs (data) VALUES (?);

-- name: add_signature
INSERT INTO signatures (graph, site, label, newest, nodes, bytes) VALUES (?, ?, ?, ?, ?, ?);

-- name: add_run
INSERT OR FAIL INTO runs (id, session, signature, thread, number, begin_ns, prepare_ns, execute_ns,
                          gap_ns, graph_size, follows_birth)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: remove_run
DELETE FROM runs WHERE id = ?;

-- The latest run is the last of its signature, and so is always a row.
-- name: runs_so_far
SELECT (SELECT max(id) FROM runs) AS last_id,
       (SELECT begin_ns FROM runs WHERE id = 1) AS first_begin_ns,
       EXISTS (SELECT * FROM gpu_watches) AS watches_gpu;

-- name: runs_of_signature
SELECT total(runs) FROM signatures WHERE id = ?;

-- name: add_to_signature
UPDATE signatures
SET first_run = coalesce(first_run, ?2),
    last_run = ?3,
    runs = runs + ?4,
    prepare_ns = prepare_ns + ?5,
    execute_ns = execute_ns + ?6,
    fastest_ns = min(coalesce(fastest_ns, ?7), ?7),
    gap_ns = coalesce(min(gap_ns, ?8), gap_ns, ?8)
WHERE id = ?1;

-- name: add_to_session
UPDATE sessions SET prepare_ns = prepare_ns + ?2 WHERE id = ?1;

-- name: save_block
INSERT OR REPLACE INTO run_blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: add_latencies
INSERT INTO block_latencies (signature, latency_ns, runs) VALUES (?1, ?2, ?3)
ON CONFLICT (signature, latency_ns) DO UPDATE SET runs = runs + ?3;

-- name: add_loop_wait
INSERT OR IGNORE INTO loop_waits (graph, position, site, op) VALUES (?, ?, ?, ?);

-- name: add_op_time
INSERT INTO op_times (graph, position, calls, time_ns) VALUES (?1, ?2, ?3, ?4)
ON CONFLICT (graph, position) DO UPDATE SET calls = calls + ?3, time_ns = time_ns + ?4;

-- name: add_use
INSERT OR IGNORE INTO uses (process, runtime) VALUES (?, ?);

-- name: add_cause
INSERT OR IGNORE INTO causes (graph, cause, code) VALUES (?, ?, ?);

-- name: add_build
INSERT OR IGNORE INTO builds (graph, position, code, cache, occasion, role, change, held, build_ns)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: drop_build
UPDATE builds SET dropped_ns = coalesce(dropped_ns, ?3) WHERE graph = ?1 AND position = ?2;

-- name: limit_build
UPDATE builds SET is_at_limit = 1 WHERE graph = ? AND position = ?;

-- name: add_fallback
INSERT OR IGNORE INTO fallbacks (graph, site, kind, position, cause) VALUES (?, ?, ?, ?, ?);

-- name: set_autograd_site
INSERT OR REPLACE INTO autograd_sites (graph, site, live, bytes, spent, in_pass, source, holder,
                                       user, reachable, models, garbage)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: add_autograd_op
INSERT INTO autograd_ops (graph, site, op, count) VALUES (?, ?, ?, ?)
ON CONFLICT (graph, site, op) DO UPDATE SET count = count + excluded.count;

-- name: set_autograd_climb
INSERT OR REPLACE INTO autograd_climbs (graph, site, clock, role, times, first_step, steps, rises,
                                        stall, deepenings, sums, nodes, served, freed, first_bytes,
                                        last_bytes, begin_ns, end_ns, last_run)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: add_autograd_change
INSERT INTO autograd_changes (graph, site, time_ns, change) VALUES (?, ?, ?, ?);

-- name: add_gpu_watch
INSERT INTO gpu_watches (process, dropped, problem) VALUES (?, ?, ?);

-- name: add_gpu_task
INSERT INTO gpu_tasks (kind, name) VALUES (?, ?);

-- name: add_gpu_work
INSERT INTO gpu_work (process, task, thread, device, stream, launch_ns, begin_ns, end_ns, bytes,
                      graph, position)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: add_doubt
INSERT OR IGNORE INTO doubts (code, message) VALUES (?, ?);

-- name: find_stream
SELECT process, segment, offset, runs, births, last_event_ns
FROM spool_streams JOIN processes ON id = process WHERE name = ?;

-- name: save_stream
INSERT OR REPLACE INTO spool_streams (name, process, segment, offset) VALUES (?, ?, ?, ?);

-- name: count_streams
SELECT count(*) FROM spool_streams;

-- name: has_keys
SELECT EXISTS (SELECT * FROM spool_keys);

-- name: find_key
SELECT coalesce((SELECT id FROM spool_keys WHERE key = ?), 0);

-- name: add_key
INSERT OR REPLACE INTO spool_keys (key, id) VALUES (?, ?);

-- name: add_source
INSERT OR IGNORE INTO spool_sources (key, text) VALUES (?, ?);

-- name: find_source
SELECT text FROM spool_sources WHERE key = ?;

-- name: forget_streams
DELETE FROM spool_streams;

-- name: forget_keys
DELETE FROM spool_keys;

-- name: forget_sources
DELETE FROM spool_sources;
