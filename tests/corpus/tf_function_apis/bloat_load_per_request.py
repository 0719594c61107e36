"""Load the SavedModel again for every request."""

import tempfile

import tensorflow as tf


class Scaler(tf.Module):
    def __init__(self):
        self.gain = tf.Variable(2.0)

    @tf.function(input_signature=[tf.TensorSpec([None])])
    def __call__(self, x):
        return x * self.gain


with tempfile.TemporaryDirectory() as folder:
    tf.saved_model.save(Scaler(), folder)
    for request in tf.ones([11, 3]):
        model = tf.saved_model.load(folder)
        direct = model(request)  # BLOAT
        served = model.signatures["serving_default"](x=request)  # BLOAT
print(direct.numpy(), served["output_0"].numpy())
