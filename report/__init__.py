"""Results as data, and as terminal text, JSON, HTML, Markdown and LaTeX."""
