"""The only code that writes a session: lock, decide, save, notify."""
