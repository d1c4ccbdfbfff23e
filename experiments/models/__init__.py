from experiments.models.enrolment import Enrolment
from experiments.models.jobs import FilePart, Job, Upload
from experiments.models.payment import Credential, Payment
from experiments.models.rows import Answer, Event, Exposure, Group, Participant, Progress
from experiments.models.session import Session

__all__ = [
    "Answer",
    "Credential",
    "Enrolment",
    "Event",
    "Exposure",
    "FilePart",
    "Group",
    "Job",
    "Participant",
    "Payment",
    "Progress",
    "Session",
    "Upload",
]
