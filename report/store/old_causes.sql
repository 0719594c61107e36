-- Captures of versions 1 and 2 have each cause as a sentence alone. This knows every sentence that
-- those versions wrote, so it never needs to change.

-- name: old_cause_code
SELECT CASE
    WHEN cause = 'a whole graph definition is imported' THEN 'graph-imported'
    WHEN cause = 'a whole saved model is imported' THEN 'saved-model-imported'
    WHEN change = 'shape' THEN 'shape-changed'
    WHEN change = 'dtype' THEN 'dtype-changed'
    WHEN change = 'value' THEN CASE
        WHEN cause NOT GLOB '* changed value*' THEN 'length-changed'
        WHEN runtime != 'jax' OR role = 'op' THEN 'value-changed'
        WHEN cause GLOB '* of fori_loop *' THEN 'loop-bound-changed'
        WHEN substr(cause, 10, instr(substr(cause, 10), ' ')) GLOB '?*.?* '
            THEN 'static-field-changed'
        ELSE 'value-changed' END
    WHEN change = 'identity' THEN CASE
        WHEN cause GLOB 'the backend *' THEN 'new-backend'
        WHEN runtime = 'jax' AND (cause GLOB '*tx.init of *' OR cause GLOB '*tx.update of *')
            THEN 'new-optimizer'
        ELSE 'new-object' END
    WHEN change = 'function' THEN CASE
        WHEN cause GLOB '* runs outside jit*' THEN 'eager-control-flow'
        WHEN cause GLOB '* is lowered *' THEN 'function-relowered'
        WHEN cause GLOB '* is jitted through *' THEN 'new-wrapper'
        WHEN cause GLOB '*reset()*' THEN 'cache-discarded'
        WHEN cause GLOB '*compile()*' THEN 'model-recompiled'
        WHEN cause GLOB 'the model is a new one*' THEN 'new-model'
        WHEN cause GLOB 'the object is a new one*' THEN 'new-instance'
        WHEN cause GLOB 'the SavedModel is loaded*' THEN 'model-reloaded'
        WHEN cause GLOB 'vectorizing, *' THEN 'eager-vectorization'
        WHEN cause GLOB 'Dataset.reduce *' THEN 'eager-dataset-reduce'
        WHEN cause GLOB 'a new dataset *' THEN 'new-dataset'
        ELSE 'new-function' END
    WHEN cause GLOB 'jax.clear_caches()*' THEN 'cache-discarded'
    WHEN cause GLOB 'shard_map runs outside jit*' THEN 'eager-shard-map'
    WHEN cause GLOB 'a guard of *' THEN 'guard-failed'
    WHEN cause GLOB '* is defined anew *' THEN 'new-class'
    WHEN cause GLOB '* changed length*' THEN 'length-changed'
    WHEN cause GLOB '* changed keys*' THEN 'keys-changed'
    WHEN cause GLOB '* changed type*' THEN 'type-changed'
    WHEN cause GLOB '* changed placement*' THEN 'placement-changed'
    WHEN cause GLOB '* changed between calls of *' THEN 'global-state-changed'
    ELSE 'unknown' END AS code
FROM main.births
JOIN graphs ON graphs.id = graph
LEFT JOIN builds USING (graph, position)
WHERE graph = ? AND cause = ?
LIMIT 1;
