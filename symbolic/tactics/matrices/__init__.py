"""Tactics for matrix calculus: derivatives, powers, and matrices taken column by column."""
