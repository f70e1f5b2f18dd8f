"""How seldom a simulation errs. The level is fixed, so that no result depends on what else is audited.

A statement takes at most 10,000 intervals. So among 100,000 statements, the chance that any is wrong is under 1e-6.
"""

LEVEL = 1e-15  # the chance that one interval misses its mean, in any of its entries
MOST_INTERVALS = 10_000
