"""Cache a compiled scorer for each threshold, though none is asked for twice."""

import tensorflow as tf

scores = tf.linspace(0.0, 1.0, 20)
scorers = {}


def scorer_for(threshold):
    if threshold not in scorers:
        scorers[threshold] = tf.function(lambda x: tf.math.count_nonzero(x > threshold))
    return scorers[threshold]


for percent in range(0, 100, 7):
    print(int(scorer_for(percent / 100)(scores)))  # BLOAT
