"""A `Network` with the weights of a PyTorch module. Importing this file needs no PyTorch."""

from __future__ import annotations

import importlib.util
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lemmata.graph.torch.network import TorchNetwork


def from_torch(module: object, example: object) -> TorchNetwork:
    """The function that a module computes in eval mode, on flat inputs as large as the tensor `example`.

    The module is left as it is. An operation that the importer does not cover raises `SpecError`, with its place.
    """
    if importlib.util.find_spec("torch") is None:
        raise ModuleNotFoundError(
            "importing a network needs PyTorch: in lemmata's checkout, run pip install '.[torch]'", name="torch"
        )
    from lemmata.graph.torch.network import TorchNetwork

    return TorchNetwork(module, example)
