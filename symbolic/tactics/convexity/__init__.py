"""Proofs about convex and smooth functions: inequalities between points, and weights that add them up."""
