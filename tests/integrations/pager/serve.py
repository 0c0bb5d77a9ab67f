"""`manage.py`, with what project/delivery.py would say about this channel."""

import os
import sys

from elicit_app.launcher import manage
from project import delivery

if __name__ == "__main__":
    delivery.ELICIT_CHANNELS.append("tests.integrations.pager")
    delivery.PAGER_URL = os.environ["PAGER_URL"]
    manage(sys.argv[1:], program="manage.py")
