"""Settings for tests that run in this process. Servers that tests start use the real ones."""

import atexit
import os
import shutil
import tempfile

# Nothing in the developer's shell may point a test at a real installation.
for _name in list(os.environ):
    if _name.startswith(("ELICIT_", "UNIQUE_")) or _name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[_name]
os.environ["ELICIT_DATA_DIR"] = tempfile.mkdtemp(prefix="elicit-test-")
atexit.register(shutil.rmtree, os.environ["ELICIT_DATA_DIR"], ignore_errors=True)
# Playwright's synchronous API keeps an event loop on the main thread.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from project.settings import *  # noqa: E402, F403

# `make test-postgresql`: every server and every in-process test uses PostgreSQL, servers with Redis.
TEST_DATABASE = os.environ.get("TEST_DATABASE", "sqlite")
assert TEST_DATABASE in ("sqlite", "postgresql"), "TEST_DATABASE must be sqlite or postgresql."
ON_POSTGRESQL = TEST_DATABASE == "postgresql"
if ON_POSTGRESQL:
    # conftest.py starts the server when a test first needs it, and fills in its port.
    DATABASES = {"default": environment.database("postgresql://elicit@127.0.0.1:1/elicit", DATA_DIR)}  # noqa: F405

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
