-- The analysis's queries. Each is called by the name in the line above it. None scans `runs`.

-- name: job
SELECT ticket, directory, duration_ns, exit_status, signal, is_complete, command FROM job;

-- name: job_command
SELECT value FROM job, json_each(job.command);

-- name: totals
SELECT (SELECT total(runs) FROM processes) AS runs,
       (SELECT total(dropped_events) FROM processes) AS dropped_events,
       (SELECT total(prepare_ns + execute_ns) FROM signatures) AS run_ns,
       (SELECT count(*) FROM graphs WHERE is_function) AS traces;

-- name: doubts
SELECT code, message FROM doubts ORDER BY code, message;

-- name: processes
SELECT id, runs FROM processes ORDER BY id;

-- name: graphs
SELECT graphs.id, process, runtime, unit, site, runs_before, totals.runs, totals.prepare_ns,
       first.number AS first_run, last.number AS last_run
FROM graphs
LEFT JOIN (SELECT graph, total(runs) AS runs, total(prepare_ns) AS prepare_ns,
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
SELECT graph, site, thread, runs_before, count, bytes, position, target, op, cause
FROM births ORDER BY id;

-- name: stack
SELECT origin, file, line, function, module, offset, source, loop_kind, loop_line, loop_source,
       depth = (SELECT depth FROM sites WHERE id = ?1) AS is_blamed
FROM stacks JOIN frames ON frames.id = frame WHERE site = ?1 ORDER BY depth;
