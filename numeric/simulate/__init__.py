"""Simulation, for means with too many outcomes to add up. It gives confidence intervals, and never refutes."""
