"""The rules of a session, with no Django and no clock. Start at `decide`."""
