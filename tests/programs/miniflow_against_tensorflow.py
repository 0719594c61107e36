"""Computes the same things in miniflow and in TensorFlow, and fails if they differ.

usage: miniflow_against_tensorflow.py LIBMINIFLOW
"""

import ctypes
import json
import sys

import numpy as np
import tensorflow as tf

library = ctypes.CDLL(sys.argv[1])
library.mf_error.restype = ctypes.c_char_p
TYPES = [np.float32, np.int32]
ALL_AXES = 2**31 - 1


class Shape(ctypes.Structure):
    _fields_ = [("rank", ctypes.c_int), ("sizes", ctypes.c_int * 6)]


class Tensor(ctypes.Structure):
    _fields_ = [("type", ctypes.c_int), ("shape", Shape), ("data", ctypes.c_void_p)]


class Feed(ctypes.Structure):
    _fields_ = [("node", ctypes.c_void_p), ("value", Tensor)]


def convert(argument):
    if isinstance(argument, float):
        return ctypes.c_float(argument)
    if isinstance(argument, tuple):
        return Shape(len(argument), argument)
    if isinstance(argument, list):
        return (ctypes.c_void_p * len(argument))(*argument)
    if isinstance(argument, np.ndarray):
        return Tensor(TYPES.index(argument.dtype), convert(argument.shape), argument.ctypes.data)
    return argument


def mf(name, *arguments, returns=ctypes.c_void_p):
    function = getattr(library, f"mf_{name}")
    function.restype = returns
    result = function(*map(convert, arguments))
    assert result, library.mf_error()
    return ctypes.c_void_p(result)


def run(session, fetches, feeds=()):
    results = (Tensor * len(fetches))()
    fed = (Feed * len(feeds))(*(Feed(node, convert(value)) for node, value in feeds))
    mf("run", session, fed, len(feeds), fetches, len(fetches), results, returns=ctypes.c_bool)
    arrays = []
    for result in results:
        array = np.empty(result.shape.sizes[: result.shape.rank], TYPES[result.type])
        ctypes.memmove(array.ctypes.data, result.data, array.nbytes)
        arrays.append(array)
    return arrays


def agree(ours, theirs, what):
    theirs = np.asarray(theirs)
    assert ours.shape == theirs.shape, (what, ours.shape, theirs.shape)
    assert np.isfinite(theirs).all(), what
    scale = max(1, np.abs(theirs).max(initial=0))
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-4 * scale, err_msg=str(what))


class Twin:
    """A node of miniflow, and TensorFlow's eager value for it."""

    def __init__(self, node, value):
        self.node, self.value, self.shape = node, value, tuple(value.shape)

    def apply(self, name, function, *arguments):
        nodes = [each.node if isinstance(each, Twin) else each for each in arguments]
        values = [each.value if isinstance(each, Twin) else each for each in arguments]
        return Twin(mf(name, self.node, *nodes), function(self.value, *values))


def swap_axes(x, axis, other):
    order = list(range(len(x.shape)))
    order[axis], order[other] = order[other], order[axis]
    return tf.transpose(x, order)


def cut(x, axis, start, size):
    return tf.gather(x, np.arange(start, start + size), axis=axis)


def cross_entropy(logits, labels):
    return tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)


def as_floats(x, _type):
    return tf.cast(x, tf.float32)


UNARY = {"neg": tf.negative, "abs": tf.abs, "square": tf.square, "relu": tf.nn.relu}
UNARY |= {"sigmoid": tf.sigmoid, "tanh": tf.tanh, "stop_gradient": tf.stop_gradient}
ON_POSITIVES = {"sqrt": tf.sqrt, "log": tf.math.log, "exp": tf.exp}
BINARY = {"add": tf.add, "sub": tf.subtract, "mul": tf.multiply}
BINARY |= {"maximum": tf.maximum, "minimum": tf.minimum}
COMPARISONS = ["less", "less_equal", "greater", "greater_equal", "equal", "not_equal"]
REDUCTIONS = ["reduce_sum", "reduce_mean", "reduce_max"]


class RandomGraph:
    """Each `with_` method makes one kind of op on x, which has at least one axis."""

    def __init__(self, seed, tape):
        self.random, self.tape = np.random.default_rng(seed), tape
        self.graph, self.inputs, self.feeds, self.made = mf("graph_new"), [], [], []

    def pick(self, choices):
        choices = list(choices)
        return choices[self.random.integers(len(choices))]

    def axis(self, x):
        return self.pick(range(-len(x.shape), len(x.shape)))

    def constant(self, value):
        return Twin(mf("constant", self.graph, value), tf.constant(value))

    def input(self, shape):
        value = np.array(self.random.normal(size=shape), np.float32)
        declared = tuple(self.pick([size, size, -1]) for size in shape)
        self.inputs.append(Twin(mf("placeholder", self.graph, 0, declared), tf.constant(value)))
        self.feeds.append((self.inputs[-1].node, value))
        self.tape.watch(self.inputs[-1].value)
        return self.inputs[-1]

    def partner(self, x):
        """Something that broadcasts with x."""
        shape = tuple(self.pick([size, size, 1]) for size in x.shape)
        return self.input(shape[self.pick(range(len(shape) + 1)) :])

    def positive(self, x):
        half = self.constant(np.array(0.5, np.float32))
        return x.apply("sigmoid", tf.sigmoid).apply("add", tf.add, half)

    def with_unary(self, x):
        return x.apply(*self.pick(UNARY.items()))

    def with_positive(self, x):
        return self.positive(x).apply(*self.pick(ON_POSITIVES.items()))

    def with_binary(self, x):
        return self.partner(x).apply(*self.pick(BINARY.items()), x)

    def with_older_node(self, x):
        other = self.pick(each for each in self.made if each.shape == x.shape)
        return x.apply("tanh", tf.tanh).apply("mul", tf.multiply, other)

    def with_quotient(self, x):
        return x.apply("div", tf.divide, self.positive(self.partner(x)))

    def with_power(self, x):
        return self.positive(x).apply("pow", tf.pow, self.partner(x))

    def with_comparison(self, x):
        name = self.pick(COMPARISONS)
        mask = x.apply(name, getattr(tf, name), self.partner(x)).apply("cast", as_floats, 0)
        return x.apply("add", tf.add, mask)

    def with_product(self, x):
        rows = x.apply("reshape", tf.reshape, (-1, x.shape[-1]))
        return rows.apply("matmul", tf.matmul, self.input((x.shape[-1], self.pick([1, 5, 40]))))

    def with_reduction(self, x):
        name, axis = self.pick(REDUCTIONS), self.pick([self.axis(x), self.axis(x), None])
        node = mf(name, x.node, ALL_AXES if axis is None else axis)
        return Twin(node, getattr(tf, name)(x.value, axis))

    def with_softmax(self, x):
        return x.apply(*self.pick([("softmax", tf.nn.softmax), ("log_softmax", tf.nn.log_softmax)]))

    def with_labels(self, x):
        labels = self.input(x.shape).apply("argmax", tf.argmax, -1)
        if self.pick([True, False]):
            return x.apply("softmax_cross_entropy", cross_entropy, labels)
        return x.apply("mul", tf.multiply, labels.apply("one_hot", tf.one_hot, x.shape[-1]))

    def with_transpose(self, x):
        return x.apply("transpose", swap_axes, self.axis(x), self.axis(x))

    def with_slice(self, x):
        axis = self.axis(x)
        start = self.pick(range(x.shape[axis]))
        return x.apply("slice", cut, axis, start, 1 + self.pick(range(x.shape[axis] - start)))

    def with_concat(self, x):
        axis, shape = self.axis(x), list(x.shape)
        shape[axis] = 2
        parts = [self.input(tuple(shape)), x, self.input(tuple(shape))]
        node = mf("concat", [part.node for part in parts], len(parts), axis)
        return Twin(node, tf.concat([part.value for part in parts], axis))

    def grow(self):
        """Returns a loss that every op takes part in."""
        rank = self.pick([1, 2, 3, 4])
        loss = self.input(())
        self.made.append(self.input(tuple(self.pick([1, 2, 3, 5, 17]) for _ in range(rank))))
        for _ in range(20):
            x = self.pick([each for each in self.made if each.shape][-4:])
            y = getattr(self, self.pick(name for name in dir(self) if name.startswith("with_")))(x)
            self.made.append(y)
            y = y.apply("tanh", tf.tanh)
            mean = Twin(mf("reduce_mean", y.node, ALL_AXES), tf.reduce_mean(y.value))
            loss = loss.apply("add", tf.add, mean)
        return loss


def compare_random_graph(seed):
    with tf.GradientTape() as tape:
        graph = RandomGraph(seed, tape)
        loss = graph.grow()
    theirs = tape.gradient(loss.value, [each.value for each in graph.inputs])
    wanted = [(x, slope) for x, slope in zip(graph.inputs, theirs) if slope is not None]
    slopes = (ctypes.c_void_p * len(wanted))()
    nodes = [x.node for x, _ in wanted]
    mf("gradients", loss.node, nodes, len(nodes), slopes, returns=ctypes.c_bool)
    session = mf("session_new", graph.graph)

    # Two plans, since one that fetches every value can reuse few buffers.
    values = run(session, [each.node for each in graph.made], graph.feeds)
    for index, (ours, twin) in enumerate(zip(values, graph.made)):
        agree(ours, twin.value, (seed, "value", index))
    for index, ours in enumerate(run(session, list(slopes), graph.feeds)):
        agree(ours, tf.convert_to_tensor(wanted[index][1]), (seed, "gradient", index))
    return len(values) + len(slopes)


OPTIMIZERS = {
    "sgd": ([], tf.compat.v1.train.GradientDescentOptimizer),
    "momentum": ([0.9], tf.compat.v1.train.MomentumOptimizer),
    "rmsprop": (
        [0.9, 1e-6],
        lambda rate, decay, epsilon: tf.keras.optimizers.RMSprop(rate, decay, epsilon=epsilon),
    ),
    "adam": ([0.9, 0.999, 1e-6], tf.compat.v1.train.AdamOptimizer),
}


def compare_training(name):
    """An MLP that is large enough for the BLAS, with a changing batch size and a decaying rate."""
    settings, make_optimizer = OPTIMIZERS[name]
    random, graph = np.random.default_rng(0), mf("graph_new")
    first_rate = 0.01 if name in ("rmsprop", "adam") else 0.1
    starts = [random.normal(0, 0.2, shape).astype(np.float32) for shape in [(30, 50), 50, (50, 7)]]
    ours = [mf("variable", mf("constant", graph, start)) for start in starts]
    x, labels = mf("placeholder", graph, 0, (-1, 30)), mf("placeholder", graph, 1, (-1,))
    step = mf("placeholder", graph, 1, ())
    logits = mf("matmul", mf("tanh", mf("add", mf("matmul", x, ours[0]), ours[1])), ours[2])
    loss = mf("reduce_mean", mf("softmax_cross_entropy", logits, labels), 0)
    rate = mf("exponential_decay", mf("scalar", graph, first_rate), step, 50, 0.5)
    train, session = mf(name, loss, rate, *settings), mf("session_new", graph)
    run(session, [mf("initializer", graph)])

    theirs = [tf.Variable(start) for start in starts]
    schedule = tf.keras.optimizers.schedules.ExponentialDecay(first_rate, 50, 0.5)
    optimizer = make_optimizer(lambda: schedule(number), *settings)
    losses = []
    for number in range(100):
        batch = random.normal(size=(32 + number % 5, 30)).astype(np.float32)
        classes = batch[:, :7].argmax(1).astype(np.int32)
        feeds = [(x, batch), (labels, classes), (step, np.array(number, np.int32))]
        losses.append(run(session, [loss, train], feeds)[0])
        with tf.GradientTape() as tape:
            scores = tf.tanh(batch @ theirs[0] + theirs[1]) @ theirs[2]
            their_loss = tf.reduce_mean(cross_entropy(scores, classes))
        optimizer.apply_gradients(zip(tape.gradient(their_loss, theirs), theirs))
        agree(losses[-1], their_loss, (name, "loss", number))
    for weights, variable in zip(run(session, ours), theirs):
        agree(weights, variable, (name, "weights"))
    return float(losses[-1] / losses[0])


if __name__ == "__main__":
    tensors = sum(compare_random_graph(seed) for seed in range(150))
    print(
        json.dumps({"tensors": tensors, "loss_left": {n: compare_training(n) for n in OPTIMIZERS}})
    )
