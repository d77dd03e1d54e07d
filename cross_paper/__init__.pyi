from .auto import AutoAugmenter as AutoAugmenter
from .blend import Blend as Blend
from .comparing import compare as compare
from .comparison import Comparison as Comparison
