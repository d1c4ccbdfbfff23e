"""Claim inference and the quality of newcomers. No Django here."""
