"""From trees to shapes, values and expressions of the spec language."""
