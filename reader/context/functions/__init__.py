"""What a paper says of its unknown functions and convex sets, and which of that a relation may rest on."""
