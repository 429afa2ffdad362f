"""Failures are plain text, for the chat's scripts. A person who has navigated to one gets it as a page."""

from flask import Response, render_template, request

NO_PAGE = "There is no page at this address."
HEADINGS = {401: "This tab is signed out", 503: "Sayso is not available"}


def as_page(response: Response) -> Response:
    is_failure = response.status_code >= 400 and response.mimetype == "text/plain"
    if is_failure and "text/html" in request.accept_mimetypes.values():
        problem = NO_PAGE if request.routing_exception else response.get_data(as_text=True)
        heading = HEADINGS.get(response.status_code, "That did not work")
        response.set_data(render_template("problem.html", heading=heading, problem=problem))
        response.mimetype = "text/html"
    return response
