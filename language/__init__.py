"""The spec language: one expression graph, and the vocabulary that builds it."""
