"""What follows a verdict: the faulty step, repairs, and the hypotheses that are needed."""
