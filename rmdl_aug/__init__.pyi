from .classifier import RMDLClassifier as RMDLClassifier
from .word_vectors import WordVectorAugmenter as WordVectorAugmenter
