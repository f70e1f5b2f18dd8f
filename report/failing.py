"""The part of a conclusion that fails, for the script that shows it."""

from lemmata.audit.explain import failing_part

__all__ = ["failing_part"]
