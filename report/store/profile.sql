-- The statements of the profile: first the collector's, then the analysis's. Each is called by the
-- name in the line above it.

-- name: add_step_block
INSERT INTO step_blocks (process, thread, begin_ns, passes, calls, data_ns, forward_ns, backward_ns,
                         optimizer_ns, other_ns, has_costs)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: add_step_span
INSERT INTO step_spans (process, thread, part, begin_ns, end_ns) VALUES (?, ?, ?, ?, ?);

-- name: add_module
INSERT INTO modules (model, path, class, position) VALUES (?, ?, ?, ?);

-- name: set_module_bytes
INSERT OR REPLACE INTO module_bytes (process, module, live_bytes, peak_bytes, bytes_at_peak)
VALUES (?, ?, ?, ?, ?);

-- name: add_cost
INSERT INTO costs (process, site, module, nodes, saved_bytes, time_ns) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
ON CONFLICT (process, site, module)
DO UPDATE SET nodes = nodes + ?4, saved_bytes = saved_bytes + ?5, time_ns = time_ns + ?6;

-- name: add_op_cost
INSERT INTO op_costs (process, site, module, is_backward, op, outer_op, calls, self_ns)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
ON CONFLICT (process, site, module, is_backward, op, outer_op)
DO UPDATE SET calls = calls + ?7, self_ns = self_ns + ?8;

-- name: set_node_scope
INSERT OR REPLACE INTO node_scopes (graph, position, scope) VALUES (?, ?, ?);

-- name: add_gradient
INSERT OR IGNORE INTO gradients (graph, position, forward) VALUES (?, ?, ?);

-- The threads whose time is steps, the busiest first: those that call backward or, if none does,
-- those that call modules, but not in a loader's worker.
-- name: stepping_threads
SELECT process, thread, total(passes) AS passes,
       CASE total(passes) WHEN 0 THEN total(calls) ELSE total(passes) END AS steps
FROM step_blocks WHERE thread IS NOT NULL GROUP BY process, thread
HAVING total(passes) > 0
    OR (total(calls) > 0 AND NOT EXISTS (SELECT * FROM step_blocks WHERE passes > 0)
        AND (SELECT parent_pid FROM processes WHERE id = process) NOT IN
            (SELECT pid FROM processes WHERE id IN (SELECT process FROM step_blocks WHERE calls > 0)))
ORDER BY steps DESC, process, thread;

-- name: step_blocks
SELECT process, thread, passes, calls, data_ns, forward_ns, backward_ns, optimizer_ns, other_ns,
       id <= last_with_costs AS has_costs
FROM step_blocks
LEFT JOIN (SELECT process, max(id) AS last_with_costs FROM step_blocks WHERE has_costs GROUP BY process)
    USING (process)
WHERE thread IS NOT NULL ORDER BY id;

-- `ns` is when a span ends, or how long a launch's work takes. A launch has no part.
-- name: spans_and_launches
SELECT process, begin_ns AS at_ns, part, end_ns AS ns FROM step_spans
UNION ALL
SELECT process, launch_ns, NULL, end_ns - begin_ns FROM gpu_work
WHERE launch_ns IS NOT NULL AND begin_ns BETWEEN 0 AND end_ns
ORDER BY at_ns, part DESC;

-- Each module's own figures, without its children's.
-- name: module_costs
SELECT model, path, class, total(nodes) AS nodes, total(saved) AS saved_bytes,
       total(at_peak) AS peak_bytes, total(forward) AS forward_ns, total(backward) AS backward_ns
FROM (SELECT id AS module, 0 AS nodes, 0 AS saved, 0 AS at_peak, 0 AS forward, 0 AS backward FROM modules
      UNION ALL SELECT module, nodes, saved_bytes, 0, 0, 0 FROM costs
      UNION ALL SELECT module, 0, 0, 0, self_ns * NOT is_backward, self_ns * is_backward FROM op_costs
      UNION ALL
      SELECT module, 0, 0, CASE peak_bytes WHEN high_bytes THEN bytes_at_peak ELSE live_bytes END, 0, 0
      FROM module_bytes JOIN (SELECT process, high_bytes FROM tensor_samples ORDER BY high_bytes DESC, process LIMIT 1)
          USING (process))
JOIN modules ON modules.id = module
GROUP BY model, path, class ORDER BY min(position);

-- With the same columns. A gradient's node has the scope of the node that it differentiates.
-- name: scope_costs
SELECT '' AS model, scope AS path, NULL AS class, total(NOT is_backward) AS nodes, 0 AS saved_bytes,
       0 AS peak_bytes, total(time_ns * NOT is_backward) AS forward_ns,
       total(time_ns * is_backward) AS backward_ns
FROM (SELECT graph, position, scope, 0 AS is_backward FROM node_scopes
      UNION ALL
      SELECT gradients.graph, gradients.position, scope, 1
      FROM gradients JOIN node_scopes
          ON node_scopes.graph = gradients.graph AND node_scopes.position = forward)
LEFT JOIN op_times USING (graph, position)
GROUP BY scope ORDER BY min(position);

-- A gradient's time is charged to the line of the node that it differentiates.
-- name: op_times
SELECT coalesce(forward.site, own.site) AS site, own.op, total(calls) AS calls,
       total(op_times.time_ns) AS time_ns
FROM op_times CROSS JOIN births AS own USING (graph, position)
LEFT JOIN gradients ON gradients.graph = own.graph AND gradients.position = own.position
LEFT JOIN births AS forward ON forward.graph = own.graph AND forward.position = gradients.forward
GROUP BY 1, 2
UNION ALL
SELECT site, op, total(calls), total(self_ns) FROM op_costs WHERE op != '' GROUP BY site, op;

-- Of the process that had most.
-- name: sites_at_peak
SELECT site, CASE peak_bytes WHEN high_bytes THEN bytes_at_peak ELSE live_bytes END AS bytes
FROM tensor_sites JOIN (SELECT process, high_bytes FROM tensor_samples ORDER BY high_bytes DESC, process LIMIT 1)
    USING (process)
WHERE bytes > 0;

-- No time is counted twice: ops take the place of the parts of steps, and those of runs.
-- name: stack_costs
SELECT site, NULL AS op, time_ns * NOT EXISTS (SELECT * FROM op_costs) AS time_ns, saved_bytes FROM costs
UNION ALL
SELECT site, nullif(coalesce(nullif(outer_op, ''), op), ''), self_ns, 0 FROM op_costs
UNION ALL
SELECT site, NULL, prepare_ns + execute_ns, 0 FROM signatures WHERE NOT EXISTS (SELECT * FROM costs)
UNION ALL
SELECT site, 'tracing and compiling', build_ns, 0 FROM builds CROSS JOIN births USING (graph, position)
WHERE NOT EXISTS (SELECT * FROM costs);
