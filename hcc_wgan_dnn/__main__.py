from hcc_wgan_dnn.cli import app

app(prog_name="hcc-wgan-dnn")
