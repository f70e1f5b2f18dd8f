"""Sizes and points that meet a statement's hypotheses."""
