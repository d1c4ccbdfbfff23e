"""Sockets: from a participant's frame to the engine, and from the engine back."""
