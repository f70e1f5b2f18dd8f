"""Evaluation in float64, at a batch of points at once."""
