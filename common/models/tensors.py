"""Arrays and sparse matrices as the inputs of a Keras model."""

from typing import Any

import numpy as np
from scipy import sparse

from common.backend import tf


def input_spec(model: Any) -> Any:
    (inputs,) = model.inputs
    return (tf.SparseTensorSpec if inputs.sparse else tf.TensorSpec)(inputs.shape, inputs.dtype)


def as_tensor(values: Any, spec: Any = None) -> Any:
    """A sparse matrix stays sparse, unless `spec` is that of a dense tensor."""
    if sparse.issparse(values) and isinstance(spec, tf.TensorSpec):
        values = values.toarray()
    if not sparse.issparse(values):
        return tf.constant(values)
    cells = values.tocoo()
    return tf.SparseTensor(np.stack(cells.coords, axis=1).astype(np.int64), cells.data, cells.shape)
