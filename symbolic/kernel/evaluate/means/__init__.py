"""Means over laws: by enumeration, by closed forms and by rigorous integration."""
