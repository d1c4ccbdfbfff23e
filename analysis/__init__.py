"""What it means: estimators, reports and their admin pages."""
