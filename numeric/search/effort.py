"""How much one search does. `audit/effort.py` sets it for each effort, and the defaults are those of `normal`."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class SearchEffort:
    """Work is in nominal seconds, counted from the expression and never from the clock."""

    name: str = "normal"  # it also picks a training run's options
    small_sizes: int = 10  # how many of the smallest sizes, taken in order
    thorough_sizes: int = 3  # at how many of them all constructions are tried; with none, no exact point is insisted on
    wide_sizes: int = 28  # how many larger ones
    solver_sizes: int = 4  # at how many sizes to run Newton's method, and to ask z3
    newton_starts: int = 16
    least_samples: int = 100  # with fewer than this at sizes that are not trivial, sampling goes on
    first_size: float = 2.5  # the work for the first size that is not trivial, which is worth more than the others
    sampling: float = 0.08
    exact: float = 0.08  # for points that floats find nothing wrong with
    exact_only: float = 1.3  # the same, for a claim that floats cannot evaluate
    rechecks: float = 0.15  # for points that floats probably misjudge
    optimising: float = 0.15
    optimise_everywhere: bool = False  # at every size, and among points with a symmetry
    simulation: float = 1.2  # for the draws of means that floats cannot add up
    shrinking: float = 2
    gallery: float = 4  # for all the particular functions and sets that are tried in place of unknown ones
