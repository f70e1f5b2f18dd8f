"""What the text says of random variables, and the model of them that a relation is read in."""
