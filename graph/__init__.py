"""Layer DAGs, their masks and their frames."""

from __future__ import annotations

import importlib.util
from typing import TYPE_CHECKING

from lemmata.graph.architectures.builders import concatenate, dense, nested_skips, residual
from lemmata.graph.architectures.encoder_decoder import EncoderDecoder, Layer, encoder_decoder
from lemmata.graph.frame import Block, Frame
from lemmata.graph.network import Network

if TYPE_CHECKING:
    from lemmata.graph.torch.network import TorchNetwork

__all__ = [
    "Block", "EncoderDecoder", "Frame", "Layer", "Network",
    "concatenate", "dense", "encoder_decoder", "from_torch", "nested_skips", "residual",
]  # fmt: skip


def from_torch(module: object, example: object) -> TorchNetwork:
    """The function that a PyTorch module computes in eval mode, on flat inputs as large as the tensor `example`.

    `example` may be a tuple, whose other items are further arguments, held fixed. The module is left as it is.
    An operation that the importer does not cover raises `SpecError`, with its place.
    """
    if importlib.util.find_spec("torch") is None:
        advice = "in lemmata's checkout, run pip install '.[torch]'"
        raise ModuleNotFoundError(f"importing a network needs PyTorch: {advice}", name="torch")
    from lemmata.graph.torch.network import TorchNetwork

    return TorchNetwork(module, example)
