"""Families of networks, built from their depth and widths."""
