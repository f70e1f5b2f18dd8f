"""What the prose says by its words alone, with no look at its formulas."""
