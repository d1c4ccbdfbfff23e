"""The researcher's side. Importing a module registers its pages."""

from experiments.admin import sessions  # noqa: F401
