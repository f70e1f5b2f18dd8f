"""The edits and added hypotheses that a repair may be. Nothing here knows whether one makes a claim true."""
