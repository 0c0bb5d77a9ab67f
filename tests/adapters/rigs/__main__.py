import json
import sys
from pathlib import Path

from tests.adapters.rigs import run

run(sys.argv[1], json.loads(sys.argv[2]), folder=Path(sys.argv[3]))
