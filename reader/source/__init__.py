"""From files to sentences and formulas, with macros expanded and every token in its place."""
