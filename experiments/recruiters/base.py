import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar
from urllib.parse import quote

from experiments.engine.records import Outcome
from experiments.recruiters.payer import Payer
from surveys.design import Design, Setting

Options = Mapping[str, Setting]


class Refused(Exception):
    """This visitor may not take part. The page words `reason` in the study's language.

    Reasons: bad_link (an id is missing or wrong), unverified (the recruiter could not be asked), returning.
    """

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True)
class Recruit:
    external_id: str
    details: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Visit:
    session_code: str
    url: str  # the join link without its query
    query: Mapping[str, str]
    secret: str = field(default="", repr=False)  # only if the recruiter `verifies_with_secret`

    def parameter(self, name: str, pattern: str = r"[A-Za-z0-9][A-Za-z0-9_.:@=+~-]{0,199}") -> str:
        """Refuses a link that lacks it, or in which it is still the recruiter's placeholder."""
        given = self.query.get(name, "").strip()
        if not re.fullmatch(pattern, given):
            raise Refused("bad_link")
        return given


class Recruiter:
    """The open link, and the defaults for every other recruiter."""

    label: ClassVar[str] = "Open link"
    # The study's `recruitment.settings` that it reads, each with its help text.
    options: ClassVar[dict[str, str]] = {
        "completion_link": "Where to send people at the end. With {code} or {outcome} in it, everyone is "
        "sent there; without, only those who completed."
    }
    choices: ClassVar[dict[str, dict[str, str]]] = {}  # an option's values and labels, the default first
    link_help: ClassVar[str] = "Anyone with this link can take a seat."
    codes_help: ClassVar[str] = "Each person is shown the code for their outcome at the end."
    payer: ClassVar[Payer] = Payer()

    async def admit(self, options: Options, visit: Visit) -> Recruit | None:
        """Who this visitor is to the recruiter; raise Refused if they may not take part."""
        return None

    def verifies_with_secret(self, options: Options) -> bool:
        return False

    def try_secret(self, secret: str) -> None:
        """Only if it `verifies_with_secret`. Raises NotSent or Unsure if visitors could not be verified."""

    def link_query(self, options: Options) -> str:
        """The join link's query, with the recruiter's own placeholders."""
        return ""

    def completion_link(self, options: Options, outcome: str, code: str) -> str:
        """`{id}` may stay in it, and is filled in for each person."""
        link = str(options.get("completion_link", ""))
        filled = link.replace("{code}", quote(code, safe="")).replace("{outcome}", outcome)
        # Another site's link that cannot tell outcomes apart would reward everyone as if they had completed.
        return filled if outcome == Outcome.COMPLETED or filled != link or link.startswith("/") else ""

    def problems(self, design: Design) -> list[str]:
        """What this recruiter needs of the study and does not get, in sentences for its author."""
        return []
