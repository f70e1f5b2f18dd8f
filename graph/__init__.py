"""Layer DAGs, their masks and their frames."""
