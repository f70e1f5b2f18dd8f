"""Layer DAGs, their masks and their frames."""

from lemmata.graph.encoder_decoder import EncoderDecoder, Layer, encoder_decoder
from lemmata.graph.frame import Block, Frame
from lemmata.graph.network import Network

__all__ = ["Block", "EncoderDecoder", "Frame", "Layer", "Network", "encoder_decoder"]
