"""What a viewer is told of their sources' answers."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean, median

from surveys.registry import Registry


@dataclass(frozen=True)
class Feedback:
    label: str
    summarise: Callable[[list[float]], float]  # also the export's `shown`
    individual: bool = False  # whether each answer is shown, rather than only the summary


FEEDBACK: Registry[Feedback] = Registry(
    "feedback format",
    "crowdwise.feedback",
    {
        "each": Feedback("Each neighbour’s answer", fmean, individual=True),
        "mean": Feedback("The neighbours’ mean", fmean),
        "median": Feedback("The neighbours’ median", median),
    },
)
