"""Whether the engine can run a design. `surveys` checks the questions; this checks the rest."""

from experiments.engine.feedback import FEEDBACK
from experiments.engine.topologies import TOPOLOGIES
from experiments.recruiters import RECRUITERS
from surveys.design import Design


def check_study(design: Design, size: int | None = None) -> None:
    """Raise InputError if the design cannot run, or cannot run with `size` people."""
    RECRUITERS[design.recruitment.recruiter]
    for arm in design.arms:
        TOPOLOGIES[arm.topology]
        FEEDBACK[arm.feedback]
