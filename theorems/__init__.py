"""The shipped audits, one package a paper."""
