from .augmenters.gaussian import GaussianAugmenter as GaussianAugmenter
from .augmenters.noise import NoiseAugmenter as NoiseAugmenter
from .augmenters.smote import SMOTEAugmenter as SMOTEAugmenter
from .data.encoder import ColumnEncoder as ColumnEncoder
from .data.tables import read_table as read_table
from .errors import InputError as InputError
from .errors import TrainingError as TrainingError
from .saving import load as load
