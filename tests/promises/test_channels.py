"""The notifier has a channel for every kind of chat that can be stored, and for no other."""

import re

from sayso_notifier.channels import open_channels
from sayso_shared.db.tables import chats


def test_every_channel_that_a_chat_can_have_is_delivered_to():
    [check] = [each for each in chats.constraints if each.name == "chats_known_channel"]
    assert set(open_channels(db=None, count_notifiers=lambda: 1)) == set(re.findall(r"'(\w+)'", str(check.sqltext)))
