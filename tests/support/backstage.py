"""The other end of `Server.django`: one lasting process, since starting Django takes a second."""

import json
import os
import sys
import traceback

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "project.settings"
django.setup()

from django.contrib.auth.hashers import PBKDF2PasswordHasher  # noqa: E402
from django.db import connection  # noqa: E402

PBKDF2PasswordHasher.iterations = 1
names = {}
exec(
    "from django.contrib.auth.models import User\n"
    "from django.test import Client\n"
    "from elicit_app.core import chats, keys, provisioning\n"
    "from elicit_app.core.caller import SERVER, Caller\n"
    "from elicit_app.models import *",
    names,
)
for line in sys.stdin:
    scope = {**names, "result": None}
    try:
        exec(json.loads(line), scope)
        reply = {"result": scope["result"]}
    except Exception:
        reply = {"error": traceback.format_exc()}
    # A new connection costs as much as a call. One that dies meanwhile is replaced at its next use.
    connection.close_if_unusable_or_obsolete()
    print(json.dumps(reply, default=str), flush=True)
