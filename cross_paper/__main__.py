from cross_paper.cli import app

app(prog_name="cross-paper")
