"""How a server is reached, and by whom."""

import ipaddress
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlsplit

from foodkg_store.core.errors import BadInput
from foodkg_store.core.options import Options, option
from foodkg_store.engine.settings import Settings

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 7878
OPENREFINE_ORIGINS = ("http://127.0.0.1:3333", "http://localhost:3333")


def ip_address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return None


@lru_cache(64)
def is_loopback(name: str) -> bool:
    address = ip_address(name)
    return address.is_loopback if address else name == "localhost"


def _web_address(url: str, flag: str) -> str:
    with suppress(ValueError):
        if (parts := urlsplit(url)).scheme in ("http", "https") and parts.hostname:
            return url
    raise BadInput(f"{flag} needs an address such as https://example.org, and {url!r} is none.")


def _origin(url: str, flag: str) -> str:
    return url if url == "*" else "://".join(urlsplit(_web_address(url, flag).lower())[:2])


@dataclass(frozen=True)
class ServerSettings(Options):
    engine: Settings
    host: str = option(DEFAULT_HOST, "The address to listen on; 0.0.0.0 is every network.")
    port: int = option(DEFAULT_PORT, "0 picks a free one.", least=0, most=65535)
    read_only: bool = option(False, "Refuse every write.")
    cors: tuple[str, ...] = option(
        (), "Let pages of this origin, or * for all, call the server.", metavar="ORIGIN", read=_origin
    )
    public_url: str | None = option(
        None, "The address that clients use, behind a proxy.", metavar="URL", read=_web_address
    )
    quiet: bool = option(False, "Write no request log.")

    def allows_origin(self, origin: str, path: str = "") -> bool:
        is_reconciling = origin in OPENREFINE_ORIGINS and f"{path}/".startswith("/reconcile/")
        return "*" in self.cors or origin in self.cors or (is_reconciling and is_loopback(self.host))

    @property
    def local_host(self) -> str:
        """Where a client on this machine connects."""
        return {"0.0.0.0": DEFAULT_HOST, "::": "::1"}.get(self.host, self.host)

    @property
    def address(self) -> str:
        host = self.local_host
        local = f"http://{f'[{host}]' if ':' in host else host}:{self.port}"
        return (self.public_url or local).rstrip("/") + "/"
