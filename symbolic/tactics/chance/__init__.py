"""Tactics for means and probabilities."""
