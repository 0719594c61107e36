"""A pipeline for each client and a long chain of maps, built once; then a bounded replay window."""

import collections

import tensorflow as tf

clients = [tf.data.Dataset.range(3).map(lambda x: x + 1) for _ in range(14)]
chain = clients[0]
for _ in range(14):
    chain = chain.map(lambda x: x + 1)

recent = collections.deque(maxlen=6)
total = sum(int(x) for x in chain)
for client in clients:
    recent.append(client.map(lambda x: 2 * x))
    total += sum(int(x) for x in recent[0])
print(total)
