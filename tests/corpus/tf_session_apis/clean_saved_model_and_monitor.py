"""Train under a monitored session, export a saved model, then load and serve it."""

import tempfile

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tempfile.TemporaryDirectory() as folder:
    x = tf.placeholder(tf.float32, [None], name="x")
    y = tf.multiply(x, tf.Variable(1.0), name="y")
    step = tf.train.get_or_create_global_step()
    train = tf.train.GradientDescentOptimizer(0.01).minimize(tf.nn.l2_loss(y - 2 * x), step)
    with tf.train.MonitoredTrainingSession(checkpoint_dir=folder, save_checkpoint_steps=10) as sess:
        for _ in range(50):
            sess.run(train, {x: np.arange(4)})
    with tf.Session() as sess:
        tf.train.Saver().restore(sess, tf.train.latest_checkpoint(folder))
        tf.saved_model.simple_save(sess, folder + "/export", {"x": x}, {"y": y})

    with tf.Session(graph=tf.Graph()) as sess:
        tf.saved_model.load(sess, ["serve"], folder + "/export")
        print([sess.run("y:0", {"x:0": [value]}).round(1) for value in range(10)])
