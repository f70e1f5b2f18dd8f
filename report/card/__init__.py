"""The pieces of what a report says about one claim."""
