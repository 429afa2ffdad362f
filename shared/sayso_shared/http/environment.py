"""The proxy and the certificate authorities that the environment's standard variables name."""

import contextlib
import functools
import ipaddress
import os
import urllib.request
from pathlib import Path

import certifi
import gevent.ssl
import httpx

from sayso_shared.errors import PlainError


def https_proxy_for(host: str, port: int) -> httpx.URL | None:
    """Return the proxy in HTTPS_PROXY, unless NO_PROXY exempts this host."""
    # Not `getproxies`: on macOS it also asks the system, which can crash a process that has been forked.
    variables = urllib.request.getproxies_environment()
    setting = variables.get("https")
    if not setting or _is_exempt(host, port, variables.get("no", "")):
        return None
    with contextlib.suppress(httpx.InvalidURL):
        proxy = httpx.URL(setting if "://" in setting else f"http://{setting}")
        if proxy.scheme == "http" and proxy.host:
            return proxy
    raise PlainError("HTTPS_PROXY must be an address such as http://proxy.example:3128.")


def _is_exempt(host: str, port: int, no_proxy: str) -> bool:
    """Return whether NO_PROXY lists the host: by name, by domain or, for an IP address, by network."""
    for entry in no_proxy.split(","):
        with contextlib.suppress(ValueError):  # The host or the entry is a name.
            if ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip().strip("[]"), strict=False):
                return True
    address = f"{bracketed(host)}:{port}"
    return bool(urllib.request.proxy_bypass_environment(address, {"no": no_proxy}))  # type: ignore[attr-defined]


def bracketed(host: str) -> str:
    """Return the host as it is written before a port."""
    return f"[{host}]" if ":" in host else host


def tls_context() -> gevent.ssl.SSLContext:
    """Return a context that trusts SSL_CERT_FILE, or else the usual authorities, and also SSL_CERT_DIR."""
    file = os.environ.get("SSL_CERT_FILE") or gevent.ssl.get_default_verify_paths().cafile or certifi.where()
    folder = os.environ.get("SSL_CERT_DIR") or None
    if folder and not any(Path(each).is_dir() for each in folder.split(os.pathsep)):
        raise PlainError("SSL_CERT_DIR must name a folder of certificates, prepared by `openssl rehash`.")
    try:
        return _trusting(file, folder)
    except OSError:
        raise PlainError("SSL_CERT_FILE must name a readable file of PEM certificates.") from None


@functools.cache
def _trusting(file: str, folder: str | None) -> gevent.ssl.SSLContext:
    # gevent's own class, so that the deadline also holds in a process that is not patched.
    context = gevent.ssl.SSLContext(gevent.ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(file, folder)
    return context
