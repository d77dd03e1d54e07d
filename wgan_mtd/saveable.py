"""The classes of this package that a model file may hold, by the name that it saves them under."""

CLASSES = {
    "wgan_mtd.Bounds": "wgan_mtd.diffusion:Bounds",
    "wgan_mtd.MTD": "wgan_mtd.mtd:MTD",
    "wgan_mtd.WGAN": "wgan_mtd.wgan:WGAN",
    "wgan_mtd.WGANMTD": "wgan_mtd.wganmtd:WGANMTD",
}
