"""The classes of this package that a model file may hold, by the name that it saves them under."""

CLASSES = {
    "cross_paper.AutoAugmenter": "cross_paper.auto:AutoAugmenter",
    "cross_paper.Blend": "cross_paper.blend:Blend",
    "cross_paper.NetworkClassifier": "cross_paper.network:NetworkClassifier",
    "cross_paper.SampleEncoder": "cross_paper.encoding:SampleEncoder",
    "cross_paper.ShrinkageLDA": "cross_paper.lda:ShrinkageLDA",
}
