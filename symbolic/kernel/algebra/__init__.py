"""Normal forms of integers, scalars, products of matrices and indexed sums."""
