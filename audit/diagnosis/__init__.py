"""Repairs: `edits` lists them, `candidates` filters them at exact points, and `repairs` audits the rest."""
