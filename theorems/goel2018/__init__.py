"""The supplement of Goel, Klivans & Meka, *Learning One Convolutional Layer with Overlapping Patches*, ICML 2018.

The text audited was extracted by machine, so a slip may be the extraction's. The readings are model-labelled.
"""
