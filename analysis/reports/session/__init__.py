"""The report on one dataset. Each module makes the sections, with their figures, on one subject."""
