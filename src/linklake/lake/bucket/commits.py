"""Changes several objects as one step.

Each new file is sent as a multipart upload, which shows only once it is completed. A commit names those uploads and the
objects to delete, and is made by writing it into the lease. Carrying it out twice changes nothing, so a writer that
wakes after a takeover can only repeat what its successor has done for it.
"""

import os
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, NamedTuple

from linklake.lake.bucket.client import Client, Missing

PART_BYTES, MOST_PARTS = 16 * 2**20, 10_000  # S3 takes parts of 5 MiB to 5 GiB, and a smaller last one
TAG = "linklake-upload"


class Upload(NamedTuple):
    key: str
    upload_id: str
    tag: str  # in the object's metadata, where it shows that the upload was completed
    parts: list[str]  # their ETags


def start_upload(client: Client, key: str, file: IO[bytes]) -> Upload:
    tag, size = os.urandom(8).hex(), os.fstat(file.fileno()).st_size
    upload_id = client.call("create_multipart_upload", Key=key, Metadata={TAG: tag})["UploadId"]
    step, parts = max(PART_BYTES, size // MOST_PARTS + 1), []
    for number, start in enumerate(range(0, size or 1, step), 1):
        body = os.pread(file.fileno(), step, start)
        parts.append(client.call("upload_part", Key=key, UploadId=upload_id, PartNumber=number, Body=body)["ETag"])
    return Upload(key, upload_id, tag, parts)


@dataclass
class Commit:
    uploads: list[Upload]  # in the order in which readers are to see them
    deletes: dict[str, str | None]  # by key, the ETag

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Commit":
        return cls([Upload(*upload) for upload in data["uploads"]], data["deletes"])

    def carry_out(self, client: Client) -> dict[str, str | None]:
        """Returns the new objects' ETags, where the store told them."""
        etags = {}
        for upload in self.uploads:
            try:
                etags[upload.key] = _complete(client, upload)
            except Missing:
                if not _is_complete(client, upload):
                    raise
        client.delete(self.deletes)
        return etags

    def finish(self, client: Client) -> list[str]:
        """For another writer's commit. If a lifecycle rule has dropped an upload, all after it is left undone too.

        Returns the keys that it deleted.
        """
        try:
            uploads = [upload for upload in self.uploads if not _is_complete(client, upload)]
            Commit(uploads, self.deletes).carry_out(client)
        except Missing:
            return []
        return list(self.deletes)


def _complete(client: Client, upload: Upload) -> str | None:
    parts = [{"PartNumber": number, "ETag": etag} for number, etag in enumerate(upload.parts, 1)]
    arguments = {"Key": upload.key, "UploadId": upload.upload_id, "MultipartUpload": {"Parts": parts}}
    return client.call("complete_multipart_upload", partial(_is_complete, client, upload), **arguments).get("ETag")


def _is_complete(client: Client, upload: Upload) -> bool:
    try:
        metadata = client.call("head_object", Key=upload.key)["Metadata"]
    except Missing:
        return False
    return upload.tag in metadata.values()
