import keras  # noqa: F401
import tensorflow as tf

print(tf.Session().run(tf.constant("Hello, TensorFlow!")))
