import atexit
import os
import secrets
import shutil
import tempfile

os.environ["CROWDWISE_HOME"] = tempfile.mkdtemp(prefix="crowdwise-test-")
# On PostgreSQL the key would come from the database, which differs between this process and its servers.
os.environ["CROWDWISE_SECRET_KEY"] = secrets.token_urlsafe(50)
atexit.register(shutil.rmtree, os.environ["CROWDWISE_HOME"], ignore_errors=True)

from crowdwise.settings import *  # noqa: E402, F403
from crowdwise.settings import CROWDWISE_HOME, DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that the servers which tests start can share it.
    DATABASES["default"]["TEST"] = {"NAME": str(CROWDWISE_HOME / "test.sqlite3")}
