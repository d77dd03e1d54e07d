"""The classes of this package that a model file may hold, by the name that it saves them under."""

CLASSES = {
    "rmdl_aug.Latents": "rmdl_aug.latents:Latents",
    "rmdl_aug.Member": "rmdl_aug.member:Member",
    "rmdl_aug.PixelFeatures": "rmdl_aug.pixel_features:PixelFeatures",
    "rmdl_aug.RMDLClassifier": "rmdl_aug.classifier:RMDLClassifier",
    "rmdl_aug.TableFeatures": "rmdl_aug.features:TableFeatures",
    "rmdl_aug.TextFeatures": "rmdl_aug.text_features:TextFeatures",
    "rmdl_aug.WordVectorAugmenter": "rmdl_aug.word_vectors:WordVectorAugmenter",
    "rmdl_aug.DCGANAugmenter": "rmdl_aug.dcgan:DCGANAugmenter",
    "rmdl_aug.PairAugmenter": "rmdl_aug.pairs:PairAugmenter",
}
