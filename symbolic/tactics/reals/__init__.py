"""Comparisons of real numbers with exp, log, powers and sines, by the signs of derivatives."""
