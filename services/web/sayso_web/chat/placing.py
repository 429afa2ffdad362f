"""Decides where in a message the page shows each button."""

import re

from sayso_shared.chat.messages import Button, Message

TODO_NUMBER = re.compile("#[0-9]+")


def place_buttons(message: Message) -> dict[int | None, list[Button]]:
    """Return the buttons by the index of the field that they follow, and under None those that end the message.

    A button that ends in a todo's number follows the line that starts with it, as in a list. If that line is a
    heading, as in rings that come together, it follows the last field under the heading.
    """
    last_fields, heading = {}, ""
    for index, (label, value) in enumerate(message.fields):
        heading = heading if value else label
        if number := TODO_NUMBER.match(heading) or TODO_NUMBER.match(label):
            last_fields[number[0]] = index
    places: dict[int | None, list[Button]] = {}
    for button in message.buttons:
        places.setdefault(last_fields.get(button.label.rpartition(" ")[2]), []).append(button)
    return places
