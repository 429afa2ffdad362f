"""A message of any length reaches Telegram whole."""

from hypothesis import given
from hypothesis import strategies as st

from sayso_notifier.channels.telegram.rendering import render
from sayso_shared.chat.messages import Button, Message, split
from sayso_shared.text import utf16_length

texts = st.builds(lambda word, times: word * times, st.sampled_from(["a", "word ", "😀"]), st.integers(0, 5000))


@given(text=texts, values=st.lists(texts, max_size=3), quote=texts)
def test_every_part_fits_and_together_they_hold_everything_with_the_buttons_last(text, values, quote):
    buttons = [Button("Approve", "data")]
    parts = split(Message("Title", text, [("Label", value) for value in values], quote, "Note", buttons))
    assert all(0 < utf16_length(render(part)["text"]) <= 4096 for part in parts)
    held = "".join(part.text + "".join(value for _, value in part.fields) + part.quote for part in parts)
    assert held == text + "".join(values) + quote
    assert [part.buttons for part in parts] == [*[[]] * (len(parts) - 1), buttons]


def test_a_file_that_is_shown_in_parts_keeps_the_indentation_of_each_line():
    rows = [f"        call({number}, now)" for number in range(400)]
    parts = split(Message(fields=[("content", "\n".join(rows))]))
    assert len(parts) > 1
    assert [row for part in parts for row in render(part)["text"].removeprefix("content: ").splitlines()] == rows
