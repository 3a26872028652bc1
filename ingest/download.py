"""Download URLs into the collection's folder, politely, so that a second run takes up where one stopped."""

import hashlib
import re
import threading
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.auth import HTTPBasicAuth

from cbir.analysis.formats import HEAD, claims_to_be_image, image_format, why_not_an_image
from cbir.collection import Collection
from cbir.places import downloads_folder, locked

from .credentials import split_credentials, without_credentials

THREADS, PER_HOST = 16, 4
MOST_BYTES = 2**27  # 128 MiB
QUIET_SECONDS, MOST_SECONDS = 20, 180  # With nothing arriving, and for one file in all.
TRIES, BACKOFF_SECONDS, LONGEST_WAIT = 3, 0.5, 60
BUSY = (408, 429, 500, 502, 503, 504)
AT_ONCE = 1000


class Refused(Exception):
    """A download that trying again won't mend."""


def download(photos: Collection, urls: Mapping[str, str | None]) -> Path:
    """Returns the folder. Each URL is recorded, without credentials, with its caption and its file or failure."""
    logins: dict[str, list[HTTPBasicAuth | None]] = {}
    for url, credentials in map(split_credentials, urls):
        logins.setdefault(url, []).append(credentials)
    folder = downloads_folder(photos.home)
    folder.mkdir(mode=0o700, exist_ok=True)
    with locked(photos.home / "downloads.lock"), _client() as client, ThreadPoolExecutor(THREADS) as threads:
        with photos.database.transaction() as session:
            have = {url: name for url, name in session.rows("downloaded") if (folder / name).exists()}
        # Without a Content-Length, a download that is cut off looks complete. Only decoding it tells.
        skipped = {entry.path for entry in photos.skipped()}
        wanted = [url for url in logins if url not in have or str(folder / have[url]) in skipped]
        stopping = threading.Event()

        def fetch(url: str) -> tuple[str, str | None, str | None]:
            """The URL, its file's name under the folder, and why it has none."""
            name = have.get(url) or _file_name(url)
            for credentials in logins[url]:
                if not (reason := _fetch(client, url, credentials, folder / name, stopping)):
                    break
            return (url, name, None) if (folder / name).exists() else (url, None, reason)

        try:
            for start in range(0, len(wanted), AT_ONCE):
                fetched = threads.map(fetch, wanted[start : start + AT_ONCE])
                for done, (url, name, reason) in enumerate(fetched, start + 1):
                    with photos.database.transaction() as session:
                        session.run("record_download", url=url, name=name, reason=reason)
                    photos.progress("Downloading", done, len(wanted))
        finally:
            stopping.set()
    captions = {split_credentials(url)[0]: caption for url, caption in urls.items() if caption}
    with photos.database.transaction() as session:
        session.run("caption_downloads", urls=list(captions), captions=list(captions.values()))
    return folder


def _client() -> requests.Session:
    client = requests.Session()
    client.headers.update(
        {"User-Agent": f"cbir/{version('cbir')}", "Accept": "image/*", "Accept-Encoding": "identity"}
    )
    client.max_redirects = 10
    retries = urllib3.Retry(
        TRIES,
        status_forcelist=BUSY,
        backoff_factor=BACKOFF_SECONDS,
        retry_after_max=LONGEST_WAIT,
        raise_on_status=False,
    )
    for scheme in "http://", "https://":
        client.mount(scheme, HTTPAdapter(4 * THREADS, PER_HOST, retries, pool_block=True))
    return client


def _file_name(url: str) -> str:
    digest = hashlib.sha256(url.encode()).hexdigest()
    last = re.sub(r"[^\w.-]+", "_", unquote(re.split(r"[?#]", url)[0].rpartition("/")[2]), flags=re.ASCII)[
        -80:
    ]
    # Only an image's suffix is kept, lest the file pass for an archive or an unfinished download.
    last = last if claims_to_be_image(last.encode()) else last.replace(".", "_")
    return f"{digest[:2]}/{digest[2:18]}-{last}"


def _fetch(
    client: requests.Session,
    url: str,
    credentials: HTTPBasicAuth | None,
    target: Path,
    stopping: threading.Event,
) -> str | None:
    """Why it failed, if it did. An earlier file is only replaced by a complete one."""
    reason = "it was interrupted"
    target.parent.mkdir(exist_ok=True)
    for attempt in range(TRIES):
        if stopping.wait(BACKOFF_SECONDS * attempt):
            break
        try:
            if _transfer(client, url, credentials, target, stopping):
                return None
        except urllib3.exceptions.HTTPError as error:  # In the body. The next try asks for the rest.
            reason = f"the download broke off ({error})"
        except (Refused, requests.RequestException, ValueError) as error:
            for leftover in target.parent.glob(f"{target.name}.*part"):
                leftover.unlink()
            reason = str(error) if isinstance(error, Refused) else f"the download failed ({error})"
            break
    return without_credentials(reason)


def _transfer(
    client: requests.Session,
    url: str,
    credentials: HTTPBasicAuth | None,
    target: Path,
    stopping: threading.Event,
) -> bool:
    """Returns whether the file is complete."""
    part, tag = (target.with_name(f"{target.name}.{suffix}") for suffix in ("part", "tag.part"))
    have = part.stat().st_size if part.exists() and tag.exists() else 0
    resuming = {"Range": f"bytes={have}-", "If-Range": tag.read_text()} if have else {}
    with client.get(url, auth=credentials, headers=resuming, stream=True, timeout=QUIET_SECONDS) as answer:
        # A range counts the bytes as they are sent, and the file holds them decoded, so those can't be resumed.
        is_plain = answer.headers.get("Content-Encoding", "identity").lower() == "identity"
        starts_there = answer.headers.get("Content-Range", "").startswith(f"bytes {have}-")
        is_rest = answer.status_code == 206 and is_plain and starts_there
        if answer.status_code != 200 and not is_rest:
            tag.unlink(missing_ok=True)
            if have:
                return False
            raise Refused(f"the server answered {answer.status_code} {answer.reason}")
        size, deadline = have * is_rest, time.monotonic() + MOST_SECONDS
        too_large = Refused(f"it is larger than the limit of {MOST_BYTES // 2**20} MiB")
        if size + (answer.raw.length_remaining or 0) > MOST_BYTES:
            raise too_large
        with part.open("ab+" if is_rest else "wb+") as file:
            tag.unlink(missing_ok=True)
            if is_plain and (
                version_tag := answer.headers.get("ETag") or answer.headers.get("Last-Modified")
            ):
                tag.write_text(version_tag)
            while chunk := answer.raw.read1(2**16, decode_content=True):
                if stopping.is_set():
                    return False
                if (size := size + file.write(chunk)) > MOST_BYTES:
                    raise too_large
                if time.monotonic() > deadline:
                    raise Refused(f"it was not complete after {MOST_SECONDS} seconds")
            file.seek(0)
            if not image_format(head := file.read(HEAD)):
                raise Refused(why_not_an_image(head))
    part.replace(target)
    tag.unlink(missing_ok=True)
    return True
