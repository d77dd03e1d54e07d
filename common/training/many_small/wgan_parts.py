"""A WGAN's networks and losses: ours, or the user's own, checked before anything trains."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

import numpy as np
from cachetools import LRUCache

from common.backend import tf
from common.errors import InputError
from common.models.builders import built, seeded
from common.models.specs import WGANShape
from common.models.wgan import build_critic, generator_of
from common.training.many_small.programs import KEPT_PROGRAMS
from common.training.many_small.settings import WGANParts
from common.training.many_small.template import Template, fingerprint

_TRIAL_SCORES = np.array([[-30, -2, -0.4, 0.1, 0.7, 3], [20, 1.5, -0.2, 0.6, -0.9, -4]], "float32")
_checked: LRUCache = LRUCache(2 * KEPT_PROGRAMS)


@dataclass(frozen=True)
class OwnLoss:
    function: Callable[..., Any] = field(repr=False)
    trial: bytes
    """Its value and gradient on fixed scores, which show a change in what the function reads."""

    @classmethod
    def of(cls, name: str, function: Callable[..., Any] | None, inputs: int) -> OwnLoss | None:
        if function is None:
            return None
        scores = [tf.constant(values) for values in _TRIAL_SCORES[-inputs:]]
        with tf.GradientTape() as tape:
            tape.watch(scores)
            loss = function(*scores)
        if not tf.is_tensor(loss) or loss.shape != ():
            found = f"shape {loss.shape}" if tf.is_tensor(loss) else f"a {type(loss).__name__}"
            raise InputError(f"{name} must give one number, through keras.ops; it gives {found}")
        gradients = tape.gradient(loss, scores, unconnected_gradients="zero")
        return cls(function, np.hstack([loss, *gradients]).tobytes())


@dataclass(frozen=True)
class Parts:
    generator: Template
    critic: Template
    critic_loss: OwnLoss | None
    generator_loss: OwnLoss | None

    @classmethod
    def of(cls, shape: WGANShape, own: WGANParts) -> Parts:
        """Builders are called again for every training, since what they read may have changed."""
        generator, critic = _our_networks(shape)
        latent, width = shape.latent, shape.width
        if own.build_generator:
            build = partial(own.build_generator, latent, width)
            generator = _own_network("generator", build, latent, width, shape)
        if own.build_critic:
            critic = _own_network("critic", partial(own.build_critic, width), width, 1)
        return cls(
            generator,
            critic,
            OwnLoss.of("critic_loss", own.critic_loss, inputs=2),
            OwnLoss.of("generator_loss", own.generator_loss, inputs=1),
        )

    @property
    def ignores_padding(self) -> bool:
        """We give padded rows no weight, but a user's loss, batch norm or dropout may not."""
        models = self.generator.model, self.critic.model
        buffers = [one.name for model in models for one in model.non_trainable_variables]
        return not (self.critic_loss or self.generator_loss or set(buffers) - {"bounds"})


@lru_cache(KEPT_PROGRAMS)
def _our_networks(shape: WGANShape) -> tuple[Template, Template]:
    critic = build_critic(shape.width, units=shape.critic_units, seed=2)
    return Template(shape, generator_of(shape)), Template(shape, critic)


def _own_network(
    role: str, build: Callable[[], Any], takes: int, gives: int, ending: WGANShape | None = None
) -> Template:
    model = seeded(build, 0)
    identity = (
        (role, takes, gives, ending, fingerprint(model)) if hasattr(model, "inputs") else None
    )
    if identity not in _checked:
        model = built(f"the model from build_{role}", lambda: model, 0, (takes,), (gives,))
        _checked[identity] = Template(identity, generator_of(ending, model) if ending else model)
    return _checked[identity]
