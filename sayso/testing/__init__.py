"""A stand-in for Sayso in a plugin's tests. It needs no server, and follows the executor's own rules."""

from sayso.recovery import MOST_TRIES
from sayso.testing.host import NOW, Draft, Host, Outcome
from sayso.testing.outside import Interrupt, reply
from sayso.testing.world import Request

__all__ = ["MOST_TRIES", "NOW", "Draft", "Host", "Interrupt", "Outcome", "Request", "reply"]
