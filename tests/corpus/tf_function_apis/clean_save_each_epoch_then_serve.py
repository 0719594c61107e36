"""Checkpoint and export at every epoch, then load once, serve and fine-tune."""

import tempfile

import tensorflow as tf


class Scaler(tf.Module):
    def __init__(self):
        self.gain = tf.Variable(2.0)

    @tf.function(input_signature=[tf.TensorSpec([None])])
    def __call__(self, x):
        return x * self.gain


scaler, x = Scaler(), tf.ones([3])
with tempfile.TemporaryDirectory() as folder:
    for _ in range(11):
        scaler.gain.assign_add(0.01 * scaler(x)[0])
        tf.train.Checkpoint(model=scaler).save(folder + "/checkpoint")
        tf.saved_model.save(scaler, folder)
    loaded = tf.saved_model.load(folder)
serve = loaded.signatures["serving_default"]
for _ in range(10):
    serve(x=x)
    with tf.GradientTape() as tape:
        loss = loaded(x)[0] + serve(x=x)["output_0"][0]
    loaded.gain.assign_sub(0.01 * tape.gradient(loss, loaded.gain))
print(round(float(loaded.gain), 3))
