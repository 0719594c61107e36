-- All that a verdict rests on. A complete capture holds a hash of these rows, since SQLite does not
-- notice a changed value. Part of the format: only a new version's tables may be added, at the end.
SELECT command, directory, exit_status, signal, stop_site FROM job;
SELECT * FROM processes ORDER BY id;
SELECT * FROM frames ORDER BY id;
SELECT * FROM stacks ORDER BY site, depth;
SELECT * FROM graphs ORDER BY id;
SELECT * FROM sessions ORDER BY id;
SELECT * FROM main.births ORDER BY id;
SELECT * FROM signatures ORDER BY id;
SELECT * FROM runs
WHERE id IN (SELECT id FROM runs WHERE follows_birth UNION SELECT first_run FROM signatures
             UNION SELECT last_run FROM signatures)
ORDER BY id;
SELECT count(*) FROM runs;
SELECT * FROM doubts ORDER BY code, message;
SELECT sql FROM sqlite_master WHERE name = 'sites';
SELECT * FROM uses ORDER BY process, runtime;
SELECT * FROM builds ORDER BY graph, position;
SELECT * FROM ranks ORDER BY rowid;
SELECT * FROM birth_packs ORDER BY id;
SELECT * FROM autograd_sites ORDER BY graph, site;
SELECT * FROM autograd_ops ORDER BY graph, site, op;
SELECT * FROM autograd_climbs ORDER BY graph, site, clock, role;
SELECT * FROM causes ORDER BY graph, cause;
SELECT * FROM tensor_samples ORDER BY rowid;
SELECT * FROM tensor_periods ORDER BY process, site, clock, role;
SELECT * FROM holders ORDER BY process, key;
SELECT * FROM holdings ORDER BY process, holder, site;
SELECT * FROM stores ORDER BY process, holder, site;
SELECT * FROM fallbacks ORDER BY rowid;
