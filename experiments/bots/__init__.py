"""Simulated participants who speak the real protocol."""
