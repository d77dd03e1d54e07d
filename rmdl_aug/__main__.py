from rmdl_aug.cli import app

app(prog_name="rmdl-aug")
