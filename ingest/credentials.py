"""Take `user:password@` out of URLs, so that it goes to its server and nowhere else."""

import re
from urllib.parse import unquote_to_bytes

from requests.auth import HTTPBasicAuth

# The second form is a password with a bare /, ? or #. It can't be a host, since no port follows its colon.
USERINFO = re.compile(r"(?<=://)([^/?#]*|[^/?#@:\[]*:(?!\d+[/?#])[^@]*)@")


def split_credentials(url: str) -> tuple[str, HTTPBasicAuth | None]:
    """The URL without them, and the user and password."""
    if not (found := USERINFO.match(url, url.index("://") + 3)):
        return url, None
    user, _, password = found[1].partition(":")
    return url[: found.start()] + url[found.end() :], HTTPBasicAuth(*map(unquote_to_bytes, (user, password)))


def without_credentials(message: str) -> str:
    """A library's error may quote the URL of a redirect or of a proxy."""
    return USERINFO.sub("", message)
