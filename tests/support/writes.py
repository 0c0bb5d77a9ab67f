"""Notices a write to the database that does not come from the core."""

import re
import traceback
from pathlib import Path

import elicit_app

PACKAGE = Path(elicit_app.__file__).parent
DOORS = (
    *("api", "unique", "mcp", "chat", "sign_on", "sockets", "admin"),
    *("management", "server", "http", "runtime"),
)

_WRITE = re.compile(r'\s*(?:INSERT(?: OR IGNORE)? INTO|UPDATE|DELETE FROM) "?((?:elicit|auth_user)\w*)')
# Django's own sign-in stores these, as it does sessions.
_SIGN_IN = re.compile(r'UPDATE "auth_user" SET "last_login" = %s WHERE')


class DoorWrites(list):
    """For `connection.execute_wrapper`. It also sees what a door inherits, such as the admin's own saving."""

    def __call__(self, execute, sql, *rest):
        if (write := _WRITE.match(sql)) and not _SIGN_IN.match(sql):
            writer = _innermost_module()
            if writer and writer.parts[0] in DOORS:
                self.append(f"{writer} wrote to {write[1]}")
        return execute(sql, *rest)


def _innermost_module():
    """`models/` only runs the SQL of whoever called it."""
    for frame, _ in traceback.walk_stack(None):
        path = Path(frame.f_code.co_filename)
        if path.is_relative_to(PACKAGE) and not path.is_relative_to(PACKAGE / "models"):
            return path.relative_to(PACKAGE)
    return None
