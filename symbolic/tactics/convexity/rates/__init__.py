"""Claims about every horizon of an iteration."""
