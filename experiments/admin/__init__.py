"""The researcher's side. Importing a module registers its pages."""

from experiments.admin import data, jobs, payments, people, recruitment, researchers, sessions  # noqa: F401
from experiments.admin.console import views  # noqa: F401
from experiments.editor import admin  # noqa: F401
