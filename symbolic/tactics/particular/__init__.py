"""Tactics that show a function to be in a class or to have a minimiser, and that no function meets some hypotheses."""
