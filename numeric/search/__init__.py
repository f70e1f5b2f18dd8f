"""Searches for a counterexample."""
