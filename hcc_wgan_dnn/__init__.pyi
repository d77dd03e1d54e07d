from .classifier import WGANDNNClassifier as WGANDNNClassifier
from .filtered_wgan import FilteredWGAN as FilteredWGAN
from .presets import PRESETS as PRESETS
from .presets import Config as Config
from .presets import WGANConfig as WGANConfig
from .spectra import RelativeIntensities as RelativeIntensities
from .spectra.peak_table import peak_table as peak_table
