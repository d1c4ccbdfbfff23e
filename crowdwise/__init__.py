"""Crowdwise: live experiments on interacting crowds."""
