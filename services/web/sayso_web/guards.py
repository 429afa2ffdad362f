"""The checks that every request must pass, and the headers that every response carries."""

import re
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

from sayso_shared.errors import PlainError

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
# Probes and Prometheus know this service by other names. A probe learns nothing, and the metrics check for themselves.
UNDER_ANY_NAME = ("healthz", "metrics.scrape")
# The longest message fits even if each character takes four bytes, and each byte is percent-encoded.
LARGEST_BODY = 64 * 1024
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # Not `no-referrer`, with which browsers send `Origin: null` from our own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def guard(app: Flask, web_address: str) -> None:
    """Make the app refuse unknown host names, other sites' forms and large bodies, and add the security headers."""
    origin = origin_of(web_address)
    names = (*LOOPBACK, without_port(urlsplit(origin).netloc))
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_BODY

    @app.before_request
    def check() -> None:
        host = request.headers.get("Host", "").lower()
        name = without_port(host)
        # Another site can point its own name at this machine.
        if name not in names and request.endpoint not in UNDER_ANY_NAME:
            abort(400, "Sayso does not answer at this address. To use it, set SAYSO_WEB_URL to it.")
        # The CSRF check. Browsers name the asking page's origin on every change, and no page can forge it.
        ours = (origin, f"http://{host}") if name in LOOPBACK else (origin,)
        if request.method not in ("GET", "HEAD") and request.headers.get("Origin") not in ours:
            abort(403, "This did not come from Sayso's own page. If it did, set SAYSO_WEB_URL to that page's address.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response


def origin_of(web_address: str) -> str:
    """Return an address's origin as a browser writes it: in lower-case ASCII, without the scheme's default port."""
    parts = urlsplit(web_address.lower())
    if parts.path or parts.query or parts.fragment or parts.username:
        raise PlainError("SAYSO_WEB_URL must have only a scheme, a host and a port, as https://sayso.example.com.")
    port = "" if parts.port in (None, 443 if parts.scheme == "https" else 80) else f":{parts.port}"
    return f"{parts.scheme}://{without_port(parts.netloc).encode('idna').decode()}{port}"


def without_port(host: str) -> str:
    return re.sub(r":[0-9]+$", "", host)
