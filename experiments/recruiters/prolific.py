import asyncio
import logging
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from experiments.recruiters.base import Options, Recruit, Recruiter, Refused, Visit
from experiments.recruiters.payer import NotSent, Unsure
from experiments.recruiters.prolific_api import ProlificBonuses, address, find_submission
from surveys.design import Design

ID = "[0-9a-fA-F]{24}"
PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
VERIFICATIONS = {
    "none": "Accept any well-formed ids",
    "submission": "Ask Prolific about each submission",
    "signed": "Require Prolific’s signed link",
}

logger = logging.getLogger(__name__)
# Threads of its own, so that a slow Prolific holds up nothing but these visitors.
_verifiers = ThreadPoolExecutor(16, "prolific")


class Prolific(Recruiter):
    label = "Prolific"
    options = {
        "verify": "How to check that a visitor comes from Prolific. Asking needs your API token, which you "
        "save on the session’s Recruitment page.",
        "study_id": "Admit only people from this Prolific study.",
    }
    choices = {"verify": VERIFICATIONS}
    link_help = "In Prolific, paste this as the study's URL and choose to record ids by URL parameters."
    codes_help = (
        "In Prolific, add these as completion codes. Approve only the code for “completed”. For the others, "
        "ask for the submission to be returned: an early-exit fee is paid as a bonus."
    )
    payer = ProlificBonuses()

    async def admit(self, options: Options, visit: Visit) -> Recruit:
        ids = [visit.parameter(name, ID).lower() for name in PARAMETERS]
        participant, study, submission = ids
        studies: set[str | None] = {study}
        if (how := options.get("verify") or "none") != "none":
            verify = _verify_submission if how == "submission" else _verify_signature
            studies |= await asyncio.get_running_loop().run_in_executor(_verifiers, verify, visit, ids)
        if options.get("study_id") and str(options["study_id"]).lower() not in studies:
            raise Refused("bad_link")
        return Recruit(participant, {"study": study, "submission": submission})

    def verifies_with_secret(self, options: Options) -> bool:
        return options.get("verify") == "submission"

    def try_secret(self, secret: str) -> None:
        find_submission(secret, "0" * 24)  # none is found, but a wrong token is refused first

    def link_query(self, options: Options) -> str:
        return "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)

    def completion_link(self, options: Options, outcome: str, code: str) -> str:
        return address("app", f"/submissions/complete?cc={quote(code, safe='')}")

    def problems(self, design: Design) -> list[str]:
        found, options = [], design.recruitment.settings
        if (options.get("verify") or "none") not in VERIFICATIONS:
            found.append(f"The option verify must be one of: {', '.join(VERIFICATIONS)}.")
        if options.get("study_id") and not re.fullmatch(ID, str(options["study_id"])):
            found.append("The option study_id must be the 24 characters in the study's address at Prolific.")
        if design.pay.currency not in ("GBP", "USD"):
            found.append(f"Prolific pays in GBP or USD, not in {design.pay.currency}.")
        return found


def _verify_submission(visit: Visit, ids: list[str]) -> set[str | None]:
    """Returns the other studies that this submission counts as part of."""
    participant, study, submission = ids
    try:
        if not visit.secret:
            raise NotSent("No API token is saved on the session's Recruitment page.")
        found = find_submission(visit.secret, submission)
    except (NotSent, Unsure) as error:
        logger.warning("A visitor from Prolific could not be verified: %s", error)
        raise Refused("unverified") from None
    if not found or found.participant != participant or found.status not in ("ACTIVE", "RESERVED"):
        raise Refused("bad_link")
    if study not in (studies := {found.study_id, found.parent_study_id}):
        raise Refused("bad_link")
    return studies


def _verify_signature(visit: Visit, ids: list[str]) -> set[str | None]:
    from experiments.recruiters.prolific_signatures import signed_ids  # cryptography is slow to import

    signed = signed_ids(visit)
    if [signed.get(name) for name in PARAMETERS] != ids:
        raise Refused("bad_link")
    return set()
