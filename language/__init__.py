"""The spec language: one expression graph, and the vocabulary that builds it."""

# No node can be made before the primitives have declared their records.
from lemmata.language import operators as operators
