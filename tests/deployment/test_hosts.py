import io
import zipfile

import httpx

from tests.deployment.researcher import create_first_account, submit
from tests.support.designs import design
from tests.support.installations import Installation
from tests.support.servers import eventually
from tests.support.services import Postgres


def test_a_dataset_made_on_one_host_downloads_from_another_with_no_folder_in_common(tmp_path):
    with Postgres() as postgres:
        first, second = (Installation(tmp_path, DATABASE_URL=postgres.url) for _ in range(2))
        with first.server() as here, second.server() as there, httpx.Client(timeout=60) as browser:
            create_first_account(browser, here)
            session, join_url = first.launch(design(), 3, "--url", there.url)
            second.run("bots", join_url, "--count", 3, "--behaviour", "model")
            asked = submit(browser, f"{here.url}/admin/experiments/session/{session}/data/")
            job = f"{there.url}/admin/experiments/job/{httpx.URL(asked.headers['location']).params['job']}/"
            eventually(lambda: browser.get(job).json()["finished"], seconds=200)
            dataset = zipfile.ZipFile(io.BytesIO(browser.get(f"{job}files/session-{session}.zip").content))
    assert len(dataset.read("answers.csv").splitlines()) == 1 + 3 * 4
    assert not [*first.home.rglob("*.zip"), *second.home.rglob("*.zip")]
    assert not (second.home / "files").exists()  # it saw that the job was alive, and did not run it again
