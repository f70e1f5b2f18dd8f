"""From a paper's LaTeX to claims. Nothing here is trusted: the reader proposes statements, and the kernel decides."""
