from crowdwise.cli import main

main(prog_name="crowdwise")
