-- Statements about tensor memory, and about what holds tensors.

-- name: add_tensor_sample
INSERT INTO tensor_samples (process, runtime, time_ns, runs, work, live_bytes, high_bytes)
VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: set_tensor_site
INSERT OR REPLACE INTO tensor_sites (process, site, live_bytes, peak_bytes, bytes_at_peak, visits,
                                     repeats)
VALUES (?, ?, ?, ?, ?, ?, ?);

-- It is given the values of set_autograd_climb, of which three mean nothing for bytes.
-- name: set_tensor_period
INSERT OR REPLACE INTO tensor_periods (process, site, clock, role, times, first_step, steps, rises,
                                       stall, bytes, freed, first_bytes, last_bytes, begin_ns,
                                       end_ns, last_run)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?12, ?14, ?15, ?16, ?17, ?18, ?19);

-- name: set_failed_allocation
INSERT OR REPLACE INTO failed_allocations (process, site, bytes, time_ns) VALUES (?, ?, ?, ?);

-- name: set_holder
INSERT OR REPLACE INTO holders (process, key, search, kind, path, type, item_type, form, age, items,
                                tensors, bound, grad_site, has_graphs, has_fixed_items, is_library,
                                is_in_call, is_differentiated, is_variable)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: forget_holdings
DELETE FROM holdings WHERE process = ? AND holder = ?;

-- name: set_holding
INSERT OR REPLACE INTO holdings (process, holder, site, tensors, nodes, bytes, own_bytes, all_nodes,
                                 all_bytes)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: set_store
INSERT OR REPLACE INTO stores (process, holder, site, count, form, is_before_backward,
                               is_only_reference, also_stores_others)
VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- name: holders
SELECT * FROM holders ORDER BY process, path, key;

-- name: holdings
SELECT * FROM holdings ORDER BY process, holder, site;

-- name: stores
SELECT * FROM stores ORDER BY process, holder, count DESC, site;

-- name: tensor_sites
SELECT process, site, live_bytes, visits, repeats FROM tensor_sites ORDER BY process, site;

-- With the columns of autograd_climbs.
-- name: tensor_periods
SELECT *, bytes AS nodes, 0 AS deepenings, 0 AS sums, 0 AS served FROM tensor_periods
WHERE rises > 0;

-- name: failed_allocations
SELECT process, site, bytes FROM failed_allocations ORDER BY time_ns DESC, process LIMIT 1;

-- name: tensor_samples
SELECT time_ns, runs, work, live_bytes, high_bytes FROM tensor_samples WHERE process = ? ORDER BY rowid;

-- name: tensor_work
SELECT max(work) FROM tensor_samples WHERE process = ?;

-- name: tensor_runtime
SELECT runtime FROM tensor_samples WHERE process = ? ORDER BY high_bytes DESC LIMIT 1;

-- name: count_runs_of
SELECT max(runs) FROM tensor_samples WHERE process = ?;

-- name: count_births_since
SELECT count(*) FROM births JOIN graphs ON graphs.id = graph WHERE process = ? AND time_ns > ?;

-- name: tensor_peaks
SELECT process, runtime, max(high_bytes) AS bytes FROM tensor_samples
GROUP BY process, runtime ORDER BY bytes DESC, process;

-- The sites' shares of a process's peak, which is ?2.
-- name: tensor_sites_at_peak
SELECT site, CASE peak_bytes WHEN ?2 THEN bytes_at_peak ELSE live_bytes END AS bytes
FROM tensor_sites WHERE process = ?1 ORDER BY bytes DESC, site;
