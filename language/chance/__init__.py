"""Laws, random variables, means and divergences."""
