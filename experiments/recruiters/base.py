from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar
from urllib.parse import quote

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


class Recruiter:
    """The open link, and the defaults for every other recruiter."""

    label: ClassVar[str] = "Open link"
    # The study's `recruitment.settings` that it reads, each with its help text.
    options: ClassVar[dict[str, str]] = {
        "completion_link": "Where to send people at the end; {code} is their code."
    }

    async def admit(self, options: Options, visit: Visit) -> Recruit | None:
        """Who this visitor is to the recruiter; raise Refused if they may not take part."""
        return None

    def link_query(self, options: Options) -> str:
        """The join link's query, with the recruiter's own placeholders."""
        return ""

    def completion_link(self, options: Options, outcome: str, code: str) -> str:
        return str(options.get("completion_link", "")).replace("{code}", quote(code))

    def problems(self, design: Design) -> list[str]:
        return []
