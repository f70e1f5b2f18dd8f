"""How an audit runs."""

from __future__ import annotations

from dataclasses import dataclass

CHOICES = {
    "effort": ("quick", "normal", "deep"),  # not read from `effort.py`, since every pytest run imports this module
    "engine": ("all", "symbolic", "numeric"),
    "backend": ("numpy", "torch"),
    "device": ("cpu", "cuda"),
}


class SetupError(ValueError):
    """The audit cannot start as asked. The message says why, and what to do."""


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    effort: str = "normal"
    engine: str = "all"
    backend: str = "numpy"
    device: str = "cpu"
    # These change how fast the results come, and never the results.
    jobs: int | None = None
    scheduler: str | None = None
    cache: bool = True

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise SetupError(f"{name} is one of {', '.join(choices)}; not {getattr(self, name)!r}")
        if self.jobs is not None and self.jobs < 1:
            raise SetupError(f"jobs must be at least 1, and is {self.jobs}")
        if self.device == "cuda" and self.backend != "torch":
            raise SetupError("the device cuda needs the torch backend: add --backend torch")
