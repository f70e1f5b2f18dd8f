"""Performance estimation (Drori and Teboulle, 2014): the worst case of a claim, as a semidefinite program."""
