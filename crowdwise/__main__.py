from crowdwise.shadowing import own_packages

# `python -m` puts the working folder first on the path, and a researcher's may hold an `analysis.py`.
with own_packages():
    from crowdwise.cli import main

    main(prog_name="crowdwise")
