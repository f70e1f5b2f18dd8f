"""The rules of proof. Each checks one step, and returns the goals that it leaves."""
