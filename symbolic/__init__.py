"""Provers. They search for certificates, and `kernel` checks them."""
