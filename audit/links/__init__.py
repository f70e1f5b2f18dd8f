"""The links of a paper, and other claims whose context may be incomplete."""
