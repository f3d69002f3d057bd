"""Which host names and origins the server answers."""

import ipaddress
from urllib.parse import urlsplit

from softmax_lab.ui.runtime import settings

REFUSAL = (
    "Softmax Lab does not answer to this host name. If the name is its proxy's, the owner can add it with "
    "--allow-host, or in SOFTMAX_LAB_HOSTS."
)


def host_allowed(host_header: str, listening_on: str) -> bool:
    """Whether to answer a request with this Host header, on a server that listens on the given address.

    Any site can point its own name at 127.0.0.1 (DNS rebinding), so a loopback server answers only loopback names
    and those that its owner lists. A server that is open to the network answers any name, unless some are listed.
    """
    listed = {_host_name(name) for name in settings.HOST_NAMES} - {""}
    if not listed and not _is_loopback(listening_on):
        return True
    name = _host_name(host_header)
    return _is_loopback(name) or name in listed


def same_origin(origin_header: str | None, host_header: str) -> bool:
    """Whether a request comes from one of this server's own pages, or from a program that is no browser."""
    return origin_header is None or origin_header.partition("://")[2] == host_header


def _host_name(host: str) -> str:
    """The name in `name:port`, in lower case, or "" if it is malformed."""
    try:
        return (urlsplit(f"//{host.strip()}").hostname or "").removesuffix(".")
    except ValueError:
        return ""


def _is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"
