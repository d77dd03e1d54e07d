from .classifier import WGANDNNClassifier as WGANDNNClassifier
from .filtered import FilteredWGAN as FilteredWGAN
from .intensities import RelativeIntensities as RelativeIntensities
from .peaks import peak_table as peak_table
