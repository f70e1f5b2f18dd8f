"""Comparisons of sums, products and recurrences of any length, by induction on the length."""
