import atexit
import os
import shutil
import tempfile

os.environ["CROWDWISE_HOME"] = tempfile.mkdtemp(prefix="crowdwise-test-")
atexit.register(shutil.rmtree, os.environ["CROWDWISE_HOME"], ignore_errors=True)

from crowdwise.settings import *  # noqa: E402, F403
from crowdwise.settings import CROWDWISE_HOME, DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that the servers which tests start can share it.
    DATABASES["default"]["TEST"] = {"NAME": str(CROWDWISE_HOME / "test.sqlite3")}
