"""The classes of this package that a model file may hold, by the name that it saves them under."""

CLASSES = {
    "common.ColumnEncoder": "common.data.encoder:ColumnEncoder",
    "common.Composition": "common.data.composition:Composition",
    "common.Container": "common.data.containers:Container",
    "common.DCGANShape": "common.models.dcgan:DCGANShape",
    "common.GaussianAugmenter": "common.augmenters.gaussian:GaussianAugmenter",
    "common.Labels": "common.data.labels:Labels",
    "common.InputShape": "common.models.member_spec:InputShape",
    "common.MemberSpec": "common.models.member_spec:MemberSpec",
    "common.NoiseAugmenter": "common.augmenters.noise:NoiseAugmenter",
    "common.NumberRules": "common.data.number_columns:NumberRules",
    "common.PooledSpread": "common.augmenters.spread:PooledSpread",
    "common.SMOTEAugmenter": "common.augmenters.smote:SMOTEAugmenter",
    "common.TrainedMLP": "common.models.trained_mlp:TrainedMLP",
    "common.TrainedWGAN": "common.models.trained_wgan:TrainedWGAN",
    "common.WGANShape": "common.training.wgan_settings:WGANShape",
}
