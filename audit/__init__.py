"""From claims to results: which engine runs when, on which worker, and the re-check of a report."""
