"""Layer DAGs, their masks and their frames."""

from lemmata.graph.architectures.builders import concatenate, dense, nested_skips, residual
from lemmata.graph.architectures.encoder_decoder import EncoderDecoder, Layer, encoder_decoder
from lemmata.graph.frame import Block, Frame
from lemmata.graph.network import Network
from lemmata.graph.torch.imported import from_torch

__all__ = [
    "Block",
    "EncoderDecoder",
    "Frame",
    "Layer",
    "Network",
    "concatenate",
    "dense",
    "encoder_decoder",
    "from_torch",
    "nested_skips",
    "residual",
]
