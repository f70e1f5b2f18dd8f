"""Searches for the functions and sets that meet the hypotheses of a statement, or that break it."""
