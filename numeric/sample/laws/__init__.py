"""Finite laws for the sampler: random ones, and those that meet hypotheses."""
