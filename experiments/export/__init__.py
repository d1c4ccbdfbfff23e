"""From the database to a dataset. docs/data.md describes the files."""
