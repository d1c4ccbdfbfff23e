"""A signed-in researcher's browser, reduced to its cookies."""

import secrets
import subprocess
import time

import httpx

from benchmarks.live.platforms import Crowdwise
from tests.support.servers import CROWDWISE


class Researcher:
    def __init__(self, platform: Crowdwise) -> None:
        password = secrets.token_urlsafe()
        create = [*CROWDWISE, "manage", "createsuperuser", "--noinput", "--username", "bench", "--email", ""]
        variables = platform.environment | {"DJANGO_SUPERUSER_PASSWORD": password}
        subprocess.run(create, env=variables, check=True, stdout=subprocess.DEVNULL)
        self.client = httpx.Client(base_url=platform.url, timeout=600)
        self.get("/admin/login/")
        self.post("/admin/login/", {"username": "bench", "password": password})

    def get(self, path: str) -> httpx.Response:
        return self.client.get(path, follow_redirects=True).raise_for_status()

    def post(
        self, path: str, form: dict[str, str] | None = None, files: dict | None = None
    ) -> httpx.Response:
        token = {"X-CSRFToken": self.client.cookies["csrftoken"]}
        response = self.client.post(path, data=form, files=files, headers=token)
        return response if response.is_redirect else response.raise_for_status()

    def start_job(self, path: str) -> str | None:
        """The job's id; None if its output was ready."""
        return httpx.URL(self.post(path).headers["location"]).params.get("job")

    def is_finished(self, job: str | None) -> bool:
        return job is None or self.get(f"/admin/experiments/job/{job}/").json()["finished"]

    def wait_for(self, job: str | None) -> None:
        while not self.is_finished(job):
            time.sleep(0.1)
