"""The sources of the lemmas, with the steps of their proofs. An audit reads only what `publish.py` stores of them."""
