"""Who may use the web app: the holder of the token, on a host name that is ours, from our own pages."""

import hmac
import ipaddress
import os
import re
import secrets
import socket
from contextlib import suppress
from pathlib import Path
from urllib.parse import SplitResult, quote, urlencode, urlsplit

from flask import abort, redirect, request
from werkzeug import Response

from cbir.errors import BadInput
from cbir.places import locked, write_private

LOOPBACK = {"localhost", "127.0.0.1", "::1"}
COOKIE_SECONDS = 30 * 24 * 3600


def access_token(home: Path) -> str:
    """CBIR_TOKEN, or else the collection's own, made on first use."""
    if token := os.environ.get("CBIR_TOKEN", "").strip():
        return token
    path = home / "token"
    with locked(home / "token.lock"):
        if not path.exists() or not path.read_text().strip():
            write_private(path, secrets.token_urlsafe(32).encode())
        return path.read_text().strip()


class Access:
    def __init__(self, token: str, host: str = "127.0.0.1") -> None:
        self._token = token.encode()
        self._cookie = hmac.new(self._token, b"cookie", "sha256").hexdigest()
        # Browsers share cookies among a host's ports, so each collection names its own.
        self._cookie_name = "cbir-" + hmac.new(self._token, b"name", "sha256").hexdigest()[:8]
        self.secret = secrets.token_urlsafe(32)  # For this collection's commands, while this server runs.
        self._tickets: set[str] = set()
        self._public = host not in LOOPBACK
        self._listed = [
            _address(entry) for entry in os.environ.get("CBIR_HOSTS", "").replace(",", " ").split()
        ]
        # The port is no part of the check: a proxy may pass on its own, ours or none.
        self._names = LOOPBACK | {host.lower(), *(_name(address) for address in self._listed)}
        if self._public:
            self._names |= {name := socket.gethostname().lower(), f"{name}.local"}

    def ticket(self) -> str:
        """A token for one visit. A browser's command line is no place for the real one: others can read it."""
        self._tickets.add(ticket := secrets.token_urlsafe(32))
        return ticket

    def check(self) -> Response | None:
        """Runs before every request."""
        if not self._is_our_host():
            abort(
                403,
                "This server doesn't answer to that host name. Add the name to CBIR_HOSTS if it is yours.",
            )
        if request.method not in ("GET", "HEAD") and self._is_cross_site():
            abort(403, "Pages of other sites may not send anything here.")
        if request.method == "GET" and self._is_token(request.args.get("token", "")):
            return self._trade_for_cookie()
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        offered = bearer.strip().encode("latin-1")
        if scheme.lower() == "bearer" and any(
            hmac.compare_digest(offered, key) for key in (self._token, self.secret.encode())
        ):
            return None
        if not hmac.compare_digest(
            request.cookies.get(self._cookie_name, "").encode(), self._cookie.encode()
        ):
            abort(401, "This needs the access token. Open the link that `cbir serve` printed.")
        return None

    def _is_token(self, offered: str) -> bool:
        with suppress(KeyError):
            self._tickets.remove(offered)
            return True
        return hmac.compare_digest(offered.encode(), self._token)

    def _is_our_host(self) -> bool:
        with suppress(ValueError):
            name = _name(_requested())
            # Rebinding takes a name that someone else controls, so a bare address is safe.
            return name in self._names or (self._public and bool(ipaddress.ip_address(name)))
        return False

    def _trade_for_cookie(self) -> Response:
        rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
        response = redirect((quote(request.path) if request.url_rule else "/") + (f"?{rest}" if rest else ""))
        response.set_cookie(
            self._cookie_name,
            self._cookie,
            COOKIE_SECONDS,
            secure=self._came_by_tls(),
            httponly=True,
            samesite="Lax",
        )
        return response

    def _came_by_tls(self) -> bool:
        """Whether the browser used HTTPS. Anyone may claim so, since it only makes their own cookie stricter."""
        # Each proxy appends to these headers, so the first entry is the browser's.
        scheme, forwarded = (
            request.headers.get(name, "").partition(",")[0].strip().lower()
            for name in ("X-Forwarded-Proto", "Forwarded")
        )
        return (
            "https" in (request.scheme, scheme)
            or bool(re.search(r'(^|;)\s*proto="?https\b', forwarded))
            or {one.scheme for one in self._listed if _name(one) == _name(_requested())} == {"https"}
        )

    def _is_cross_site(self) -> bool:
        if site := request.headers.get("Sec-Fetch-Site"):
            return site not in ("same-origin", "none")
        # A proxy may drop the port from Host. Then only CBIR_HOSTS can say which port our pages are on.
        ours = {request.headers["Host"], *(address.netloc for address in self._listed if address.port)}
        origin = request.headers.get("Origin")
        return origin is not None and origin.partition("://")[2] not in ours


def _address(entry: str) -> SplitResult:
    """An entry of CBIR_HOSTS: a name or an IP address, with or without a scheme and a port."""
    text = entry.lower()
    with suppress(ValueError):
        text = f"[{ipaddress.IPv6Address(text)}]"
    with suppress(ValueError):
        address = urlsplit(text if "://" in text else f"//{text}")
        if re.fullmatch(r"[\w.:-]+", _name(address)) and address.port != 0:  # Reading the port checks it.
            return address
    raise BadInput(f"CBIR_HOSTS holds {entry!r}, which is no host. Write NAME, NAME:PORT or https://NAME.")


def _requested() -> SplitResult:
    return urlsplit(f"//{request.headers.get('Host', '')}")


def _name(address: SplitResult) -> str:
    """The host's name as browsers send it: in ASCII, and here without a final dot."""
    return (address.hostname or "").removesuffix(".").encode("idna").decode()
