"""Nodes, their sorts, and binding: the graph that every engine interprets."""
