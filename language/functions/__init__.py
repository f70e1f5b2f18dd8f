"""Functions and convex sets as terms of the language: applying them, their classes, and their minimisers."""
