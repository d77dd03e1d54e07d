"""Optimisers for large models: Keras's own, except that lookup tables are updated row by row."""

from typing import Any

from common.backend import keras, tf

_SMALL = 1e-12


class FusedAdam(keras.optimizers.Adam):
    """The same update as one operation for each weight; Keras's takes long to trace and to run."""

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        index, step = self._get_variable_index(variable), tf.cast(self.iterations + 1, tf.float32)
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self._momentums[index].value.handle,
            v=self._velocities[index].value.handle,
            beta1_power=self.beta_1**step,
            beta2_power=self.beta_2**step,
            lr=learning_rate,
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=gradient,
        )


_KERAS: dict[str, tuple[Any, dict[str, float]]] = {
    # As published, the sum of squares starts at zero; Keras's 0.1 would swamp small gradients.
    "adagrad": (keras.optimizers.Adagrad, {"initial_accumulator_value": 0.0}),
    "adadelta": (keras.optimizers.Adadelta, {"epsilon": 1e-6}),
    "adam": (FusedAdam, {"beta_2": 0.99}),
    "gan_adam": (FusedAdam, {"beta_1": 0.5, "beta_2": 0.99}),
    "nadam": (keras.optimizers.Nadam, {"beta_2": 0.99}),
}


def keras_optimizer(name: str, rate: float, weight_decay: float = 0.0) -> Any:
    kind, options = _KERAS[name]
    optimizer = kind(rate, weight_decay=weight_decay or None, **options)
    optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta", "table"])
    return optimizer


class Optimizer:
    """Create it in the strategy's scope, and call `apply` on each replica.

    Keras's optimisers touch every row of a table at every step, which for TF-IDF or embeddings
    costs far more than the network. Momentum cannot skip rows, so under Adam and Nadam the tables
    follow RMSprop.
    """

    def __init__(self, name: str, rate: float, weight_decay: float, *models: keras.Model) -> None:
        self.name, self.rate = name, rate
        trainable = [weight for model in models for weight in model.trainable_weights]
        self.weights = [weight for weight in trainable if weight.name != "table"]
        self.tables = [weight.value for weight in trainable if weight.name == "table"]
        self.slots = [
            [tf.Variable(tf.zeros(table.shape), False) for _ in "ab"] for table in self.tables
        ]
        self.keras = keras_optimizer(name, rate, weight_decay)
        self.keras.build(self.weights)

    def set_rate(self, rate: float) -> None:
        if rate != self.rate:
            self.keras.learning_rate.assign(rate)
            self.rate = rate

    def apply(self, tape: tf.GradientTape, loss: tf.Tensor) -> None:
        """Gradients are summed over the replicas."""
        dense, sparse = tape.gradient(loss, (self.weights, self.tables))
        self.keras.apply(dense, self.weights)
        for table, slots, gradient in zip(self.tables, self.slots, sparse, strict=True):
            gradient = tf.distribute.get_replica_context().all_reduce("SUM", gradient)
            rows, positions = tf.unique(gradient.indices)
            summed = tf.math.unsorted_segment_sum(gradient.values, positions, tf.size(rows))
            self._update_rows(table.handle, slots[0].handle, slots[1].handle, summed, rows)

    def _update_rows(self, table: Any, first: Any, second: Any, gradient: Any, rows: Any) -> None:
        rate = tf.convert_to_tensor(self.keras.learning_rate)
        shared = {"var": table, "lr": rate, "grad": gradient, "indices": rows}
        if self.name == "adagrad":
            tf.raw_ops.ResourceSparseApplyAdagradV2(accum=first, epsilon=1e-7, **shared)
        elif self.name == "adadelta":
            tf.raw_ops.ResourceSparseApplyAdadelta(
                accum=first, accum_update=second, rho=0.95, epsilon=1e-6, **shared
            )
        else:
            # TensorFlow's own sparse RMSprop has no GPU kernel.
            squares = tf.raw_ops.ResourceGather(resource=first, indices=rows, dtype=tf.float32)
            squares = 0.99 * squares + 0.01 * tf.square(gradient)
            change = rate * gradient * tf.math.rsqrt(squares + _SMALL)
            tf.raw_ops.ResourceScatterUpdate(resource=first, indices=rows, updates=squares)
            tf.raw_ops.ResourceScatterSub(resource=table, indices=rows, updates=change)
