"""Where participants come from, and how they are sent back."""

from experiments.recruiters.base import Recruiter
from surveys.registry import Registry

RECRUITERS: Registry[Recruiter] = Registry("recruiter", "crowdwise.recruiters", {"open": Recruiter()})
