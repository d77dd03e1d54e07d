"""A Wasserstein GAN bounded by mega-trend diffusion, for tiny tables."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
