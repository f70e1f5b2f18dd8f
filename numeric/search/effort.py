"""How much the search does at each effort."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SearchEffort:
    """Work is in nominal seconds, counted from the expression and never from the clock. The defaults are a glance."""

    small_sizes: int = 4  # how many of the smallest sizes, taken in order
    thorough_sizes: int = 0  # at how many of them all constructions are tried; with none, no exact point is insisted on
    wide_sizes: int = 0  # how many larger ones
    solver_sizes: int = 0  # at how many sizes to run Newton's method, and to ask z3
    newton_starts: int = 16
    least_samples: int = 0  # with fewer than this at sizes that are not trivial, sampling goes on
    first_size: float = 0.05  # the work for the first size that is not trivial, which is worth more than the others
    sampling: float = 0.01
    exact: float = 0.015  # for points that floats find nothing wrong with
    exact_only: float = 0.03  # the same, for a claim that floats cannot evaluate
    rechecks: float = 0.03  # for points that floats probably misjudge
    optimising: float = 0
    optimise_everywhere: bool = False  # at every size, and among points with a symmetry
    shrinking: float = 0.2


EFFORTS = {
    "glance": SearchEffort(),  # before a proof is tried
    "quick": SearchEffort(thorough_sizes=3, least_samples=20, first_size=1.3, exact_only=0.08),
    "normal": SearchEffort(
        small_sizes=10, thorough_sizes=3, wide_sizes=28, solver_sizes=4, least_samples=100,
        first_size=2.5, sampling=0.08, exact=0.08, exact_only=1.3, rechecks=0.15, optimising=0.15, shrinking=2,
    ),
    "deep": SearchEffort(  # for each shard
        small_sizes=8, thorough_sizes=3, wide_sizes=24, solver_sizes=6, least_samples=100, newton_starts=200,
        first_size=11, sampling=0.5, exact=0.5, exact_only=4, rechecks=1, optimising=4, shrinking=10,
        optimise_everywhere=True,
    ),
}  # fmt: skip
