"""Lets pytest audit claims."""
