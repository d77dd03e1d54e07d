from .classifier import RMDLClassifier as RMDLClassifier
