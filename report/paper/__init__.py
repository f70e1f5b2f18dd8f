"""What is said about a paper that was read as LaTeX: its findings line by line, and the spec that it amounts to."""
