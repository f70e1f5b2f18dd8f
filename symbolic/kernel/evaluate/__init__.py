"""Exact evaluation at a point: all of the kernel that a refutation trusts."""
