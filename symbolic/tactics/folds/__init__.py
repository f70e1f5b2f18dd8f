"""The tactic for sums, products, maxima and minima over the entries of arrays."""
