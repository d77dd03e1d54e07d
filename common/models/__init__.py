"""Every Keras model."""
