"""What reports say, draw and check of the functions and sets in a witness."""
