"""Renders results as terminal text, JSON, HTML, Markdown and LaTeX."""
