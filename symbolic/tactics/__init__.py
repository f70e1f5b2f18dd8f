"""Tactics propose the steps of a proof. They are not trusted."""
