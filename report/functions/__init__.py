"""What reports say and check of the functions and sets in a witness."""
