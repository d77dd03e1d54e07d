from .baselines import MTD as MTD
from .baselines import WGAN as WGAN
from .presets import MTD_PRESETS as MTD_PRESETS
from .presets import PRESETS as PRESETS
from .presets import Config as Config
from .presets import MTDConfig as MTDConfig
from .reproduce import run_protocol as run_protocol
from .wgan_mtd import WGANMTD as WGANMTD
