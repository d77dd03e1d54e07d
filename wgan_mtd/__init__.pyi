from .mtd import MTD as MTD
from .wgan import WGAN as WGAN
from .wganmtd import WGANMTD as WGANMTD
