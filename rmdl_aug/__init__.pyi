from .classifier import RMDLClassifier as RMDLClassifier
from .dcgan import DCGANAugmenter as DCGANAugmenter
from .pairs import PairAugmenter as PairAugmenter
from .word_vectors import WordVectorAugmenter as WordVectorAugmenter
