from tuilab.cli import main

main(prog_name="tuilab")
