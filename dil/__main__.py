from dil.cli.main import run

run()
