"""Semidefinite programs whose data depend on parameters, and solutions of them that are formulas in those."""
