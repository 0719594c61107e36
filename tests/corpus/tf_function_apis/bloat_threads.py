"""Worker threads serve requests of every length through one function."""

from concurrent.futures import ThreadPoolExecutor

import tensorflow as tf


@tf.function
def score(tokens):
    return tf.reduce_sum(tokens)


def serve(length):
    return int(score(tf.range(length)))  # BLOAT


with ThreadPoolExecutor(4) as pool:
    print(sum(pool.map(serve, range(1, 25))))
