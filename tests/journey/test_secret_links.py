"""A sign-in link or a feed's address is kept from the model even when the person hands it over."""

import re

import pytest

from tests.fakes.model_scripts import says

OTHER_SITES = "https://example.com/login/help and https://example.com/calendar/holidays.ics"


@pytest.mark.parametrize("command", ["/web", "/calendar"])
def test_one_that_is_forwarded_or_pasted_reaches_the_model_without_its_secret(chat, command):
    shown = chat.say(command).text
    address, secret = re.search(r"http\S+/([\w-]{32,})\S*", shown).group(0, 1)
    chat.say(shown, forward_origin={"type": "hidden_user", "sender_user_name": "Sayso", "date": 1})
    chat.say(f"Is {address} like {OTHER_SITES}, {chat.name}?", says("No."))
    [request] = chat.model.requests_about(f"{OTHER_SITES}, {chat.name}?")
    assert (secret in request.text, request.text.count("[hidden]")) == (False, 2)
