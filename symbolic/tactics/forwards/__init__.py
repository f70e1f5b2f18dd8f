"""Ways to write a proof forwards, one fact at a time."""
