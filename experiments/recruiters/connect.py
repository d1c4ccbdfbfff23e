"""CloudResearch Connect. It adds the ids to the link itself, and supplies the ways back."""

from experiments.engine.earnings import NO_FAULT
from experiments.engine.records import Outcome
from experiments.recruiters.base import Options, Recruit, Recruiter, Visit
from experiments.recruiters.payer import TopUp
from surveys.design import Design

SCREENED_OUT = NO_FAULT | {Outcome.FAILED_CHECK, Outcome.NOT_READY}


class Connect(Recruiter):
    label = "CloudResearch Connect"
    options = {
        "completion_link": "The project's completion redirect link, from Connect.",
        "partial_link": "Its partial-complete redirect link, for people who are screened out or get no seat.",
    }
    link_help = "Paste this as the project's link. Connect adds each person's ids to it."
    codes_help = "People go back to Connect by the links in the study's settings, and are shown these codes."
    payer = TopUp()

    async def admit(self, options: Options, visit: Visit) -> Recruit:
        names = {"assignment": "assignmentId", "project": "projectId"}
        details = {key: visit.parameter(name) for key, name in names.items() if visit.query.get(name)}
        return Recruit(visit.parameter("participantId").upper(), details)

    def completion_link(self, options: Options, outcome: str, code: str) -> str:
        if outcome == Outcome.COMPLETED:
            return str(options.get("completion_link", ""))
        return str(options.get("partial_link", "")) if outcome in SCREENED_OUT else ""

    def problems(self, design: Design) -> list[str]:
        options = design.recruitment.settings
        link = options.get("completion_link")
        if not link and Outcome.COMPLETED not in design.recruitment.codes:
            return ["Connect needs the option completion_link, or its own code for the outcome “completed”."]
        if link and options.get("partial_link", "") in ("", link):
            return ["Connect needs a partial_link, other than the completion link, for people screened out."]
        return []
