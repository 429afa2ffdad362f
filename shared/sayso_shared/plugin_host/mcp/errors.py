"""The failures of an MCP tool that can come with its server's own words, which are only ever shown as a quotation."""

from sayso.errors import NoReply, Refused


class ToolRefused(Refused):
    """Raised when a tool's call has failed and changed nothing. `about` has the server's words."""


class ToolFailed(NoReply):
    """Raised when a tool that writes reports an error, since it may have failed halfway."""

    def __init__(self, words: str) -> None:
        super().__init__()
        self.words = words
