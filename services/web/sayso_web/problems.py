"""Shows a failure as a page to a person who has navigated to it. The chat's scripts get it as plain text."""

from flask import Response, render_template, request

NO_PAGE = "There is no page at this address."
HEADINGS = {401: "This tab is signed out", 503: "Sayso is not available"}


def as_page(response: Response) -> Response:
    """Return the response, turned into an HTML page if it is a plain-text failure and the browser asked for HTML."""
    is_failure = response.status_code >= 400 and response.mimetype == "text/plain"
    if is_failure and "text/html" in request.accept_mimetypes.values():
        problem = NO_PAGE if request.routing_exception else response.get_data(as_text=True)
        heading = HEADINGS.get(response.status_code, "That did not work")
        response.set_data(render_template("problem.html", heading=heading, problem=problem))
        response.mimetype = "text/html"
    return response
