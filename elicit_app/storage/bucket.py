"""An S3-compatible store. This is imported only where one is set up."""

import logging
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, ConnectionError, HTTPClientError
from django.core.exceptions import ImproperlyConfigured
from storages.backends.s3 import S3Storage

logger = logging.getLogger(__name__)

_CLIENT = Config(
    connect_timeout=5,
    read_timeout=30,
    retries={"mode": "standard", "total_max_attempts": 2},
    max_pool_connections=64,
    # Many compatible stores refuse the newer checksums. Each read is checked against its SHA-256 anyway.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)
# One streamed PUT, up to the most that S3 takes. Parts would be held in memory, and could be left behind.
_TRANSFER = TransferConfig(multipart_threshold=5 * 2**30, use_threads=False)


class BucketStorage(S3Storage):
    faults = (OSError, Boto3Error, BotoCoreError, ClientError)

    def __init__(self, **options: Any) -> None:
        super().__init__(client_config=_CLIENT, transfer_config=_TRANSFER, **options)

    def _open(self, name: str, mode: str = "rb") -> Any:
        """A stream. django-storages would fetch all of the object before its first byte could be read."""
        try:
            return self.bucket.Object(self._normalize_name(name)).get()["Body"]
        except ClientError as error:
            if error.response["Error"]["Code"] == "NoSuchKey":
                raise FileNotFoundError(name) from error
            raise

    def check(self) -> None:
        """Wrong settings stop the start. An outage does not, since questions need no files."""
        try:
            self.bucket.meta.client.head_bucket(Bucket=self.bucket_name)
        except (BotoCoreError, ClientError, ValueError) as error:
            if not _is_outage(error):
                raise ImproperlyConfigured(
                    f"ELICIT_S3_BUCKET: cannot use {self.bucket_name}. Check its name, the endpoint, the"
                    f" region and the keys. {error}"
                ) from None
            logger.warning("The store of files cannot be reached, so files will fail until it can: %s", error)


def _is_outage(error: Exception) -> bool:
    if isinstance(error, ClientError):
        return error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500
    return isinstance(error, ConnectionError | HTTPClientError)
