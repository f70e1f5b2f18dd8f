"""Ye & Sung, "Understanding Geometry of Encoder-Decoder CNNs" (2019), in an early version.

The text audited was extracted by machine, so a slip may be the extraction's, and later versions may have mended it.
The readings are model-labelled. Throughout, convolution is circular, a filter is padded with zeros to its signal's
length before it is flipped or convolved, there are no biases, and a ReLU follows every layer or none.
"""
