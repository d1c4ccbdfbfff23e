"""One file that holds an installation: its database, its secret key and its uploads."""
