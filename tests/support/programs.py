"""Programs from outside Python that some tests need."""

import glob
import os
import shutil

import pytest

DEBIAN_PACKAGES = {
    "chromium": "chromium",
    "redis-server": "redis-server",
    "initdb": "postgresql",
    "caddy": "caddy",
}
OTHER_NAMES = {"chromium": ("chromium-browser", "google-chrome")}


def find_program(name):
    # Debian keeps PostgreSQL's server programs off the PATH.
    folders = [*sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True), os.environ["PATH"]]
    found = (
        shutil.which(alias, path=os.pathsep.join(folders)) for alias in (name, *OTHER_NAMES.get(name, ()))
    )
    return next(filter(None, found), None)


def need_program(name):
    """The program's path. Without it the test is skipped, or under CI fails."""
    if path := find_program(name):
        return path
    advice = f"{name} is not installed; on Debian or Ubuntu: apt-get install {DEBIAN_PACKAGES[name]}"
    return pytest.fail(advice) if os.environ.get("CI") else pytest.skip(advice)
