"""Running the application: one Daphne process, or several."""
