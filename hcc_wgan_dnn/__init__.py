"""Per-class WGANs with a critic filter, feeding a DNN, for cancer staging."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
