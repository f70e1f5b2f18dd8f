"""Points that meet the hypotheses, searches for a counterexample, and training. It only proposes."""
