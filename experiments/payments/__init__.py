"""Who is owed what. `experiments.actions.pay` does the paying."""
