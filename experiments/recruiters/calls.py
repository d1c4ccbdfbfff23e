"""Requests to a recruiter's servers. Their addresses come from the code or the environment, never a study."""

import logging
from functools import cache
from typing import TYPE_CHECKING, Any

from experiments.recruiters.payer import NotSent, Unsure

if TYPE_CHECKING:
    import httpx

TIMEOUT_SECONDS = 20.0
REFUSALS = frozenset({400, 401, 402, 403, 404, 422, 429})  # the request was not carried out

logging.getLogger("httpx").setLevel(logging.WARNING)  # it logs addresses, and SONA's holds the token


def call(recruiter: str, method: str, url: str, **options: Any) -> "httpx.Response":
    """One attempt, with no redirect followed. Returns a success or a refusal, or raises NotSent or Unsure."""
    import httpx

    try:
        response = _client().request(method, url, timeout=TIMEOUT_SECONDS, **options)
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout):
        raise NotSent(f"{recruiter} could not be reached.") from None
    except httpx.HTTPError:
        raise Unsure(f"{recruiter} did not answer.") from None
    if not response.is_success and response.status_code not in REFUSALS:
        raise Unsure(f"{recruiter} answered with HTTP {response.status_code}.")
    return response


@cache
def _client() -> "httpx.Client":
    from http.cookiejar import CookieJar, DefaultCookiePolicy

    import httpx

    # Researchers share this client, so it keeps nobody's cookies.
    return httpx.Client(cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])))
