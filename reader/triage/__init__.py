"""Finds, in floating point, the context that a relation needs and the edit that would mend it."""
