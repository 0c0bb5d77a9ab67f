"""Where files are kept: the data folder, or an S3-compatible store. See docs/files.md."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from . import environment

_KEYS = ("ELICIT_S3_ACCESS_KEY_ID", "ELICIT_S3_SECRET_ACCESS_KEY")
_SETTINGS = (
    *("ELICIT_S3_BUCKET", "ELICIT_S3_ENDPOINT_URL", "ELICIT_S3_REGION", "ELICIT_S3_PREFIX"),
    *("ELICIT_S3_CREDENTIALS", *_KEYS),
)


def for_files(data_dir: Path) -> dict[str, Any]:
    given = {name: value for name in _SETTINGS if (value := environment.text(name))}
    if given:
        return {"BACKEND": "elicit_app.storage.bucket.BucketStorage", "OPTIONS": _bucket_options(given)}
    return {"BACKEND": "elicit_app.storage.folder.FolderStorage", "OPTIONS": {"location": data_dir / "files"}}


def _bucket_options(given: dict[str, str]) -> dict[str, Any]:
    # Without keys boto3 would go looking for some, so that has to be asked for.
    needs_keys = environment.choice("ELICIT_S3_CREDENTIALS", "keys", "aws") == "keys"
    needed = ("ELICIT_S3_BUCKET", *(_KEYS if needs_keys else ()))
    if missing := [name for name in needed if name not in given]:
        raise ImproperlyConfigured(f"To keep files in S3, also set {' and '.join(missing)}.")
    if not re.fullmatch(r"[\w.-]+", given["ELICIT_S3_BUCKET"]):
        raise ImproperlyConfigured(
            "ELICIT_S3_BUCKET must be only a bucket's name. A folder in it goes in ELICIT_S3_PREFIX."
        )
    if not given.get("ELICIT_S3_ENDPOINT_URL", "https://").startswith(("http://", "https://")):
        raise ImproperlyConfigured("ELICIT_S3_ENDPOINT_URL must be like https://s3.example.com.")
    if not (find_spec("storages") and find_spec("boto3")):
        raise ImproperlyConfigured(
            "ELICIT_S3_BUCKET needs an extra. Install Elicit again, with [s3] after its folder or wheel: "
            "pip install '.[s3]'"
        )
    return {
        "bucket_name": given["ELICIT_S3_BUCKET"],
        "endpoint_url": given.get("ELICIT_S3_ENDPOINT_URL"),
        "region_name": given.get("ELICIT_S3_REGION"),
        "location": given.get("ELICIT_S3_PREFIX", "").strip("/"),
        "access_key": given.get("ELICIT_S3_ACCESS_KEY_ID"),
        "secret_key": given.get("ELICIT_S3_SECRET_ACCESS_KEY"),
        # django-storages would pair these keys with a token or a profile that the shell happens to have.
        **({"security_token": None, "session_profile": None} if needs_keys else {}),
    }
