"""Claims about spectra, determinants and definiteness."""
