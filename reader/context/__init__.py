"""What the text says of its symbols, and how much of that a link may use."""
