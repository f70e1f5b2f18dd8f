"""Which engine runs when: workers, the cache and diagnosis."""
