"""The charts in the HTML report, which matplotlib draws."""
