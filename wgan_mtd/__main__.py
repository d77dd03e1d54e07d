from wgan_mtd.cli import app

app(prog_name="wgan-mtd")
