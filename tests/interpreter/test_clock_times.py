import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_runtime.drafts.clock_times import find_clock_time, without_other_jobs

TIMES = """at 3pm|15:30|9 a.m.|noon|at 9 o'clock|half past six|at 9|at nine|um 15 Uhr|14h30|7:45 PM|at 9.30|@ 10:05
|by midnight|quarter to five|at half six|at 0900|8 in the evening|at six thirty"""


@pytest.mark.parametrize("time", [time.strip() for time in TIMES.split("|")])
def test_a_clock_time_is_returned_as_typed(time):
    assert find_clock_time(f"Call Al {time}") == time
    assert find_clock_time(f"Call Al {time} tomorrow, or else at 11pm") == time


@pytest.mark.parametrize(
    "text",
    [
        "Read John 3:16",
        "Read Psalm 23:10",
        "Crop it to 16:9",
        "Buy a 16:10 monitor",
        "Meet at 5 Main Street",
        "Note the score 2:1",
        "We won 21:15",
        "Look at 3 flats",
        "Look at 3",
        "Sell at 9.50 each",
        "Bake at 180",
        "Keep the budget at 1500",
        "Buy 3ish apples",
        "Refinance at 4%",
        "Cut the budget by 5",
        "Buy 5 amps",
        "Go to Midnight Mass",
        "Open http://localhost:8080",
        "Pay on 2030-03-06",
    ],
)
def test_verses_ratios_counts_and_addresses_are_not_times(text):
    assert find_clock_time(text) is None


@settings(derandomize=True, database=None, deadline=None)
@given(st.times(), st.sampled_from(["%H:%M", "at %H:%M", "%I:%M %p", "at %I%p", "um %H.%M Uhr"]))
def test_every_minute_of_the_day_is_found(time, style):
    assert find_clock_time(f"Call John {time:{style}} on Friday") == f"{time:{style}}"


@pytest.mark.parametrize("errand", ["Turn on the oven", "Put on the roast", "Bake", "Pick up the tea set"])
@pytest.mark.parametrize("hour", ["6", "18"])
def test_an_hour_is_a_time_also_after_a_word_that_often_has_an_amount(errand, hour):
    assert find_clock_time(f"{errand} at {hour} tomorrow")


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Call Jane and Bob on Friday, and remind me of the washing at 5pm", None),
        ("Washing at 5 p.m. today. Call Jane on Friday", None),
        ("Washing at 5pm, then call Jane on Friday at 3pm", "at 3pm"),
        ("Call Jane and Bob at 3pm, and delete the milk", "at 3pm"),
        ("Call Jane. Friday at 3pm. Also delete the milk", "at 3pm"),
        ("Call Jane on Friday and remind me at 3pm, and delete the milk", "at 3pm"),
        ("Phone my sister at 3pm, and delete the milk", "at 3pm"),
    ],
)
def test_of_several_jobs_only_a_time_that_is_plainly_anothers_is_passed_over(text, time):
    assert find_clock_time(without_other_jobs(text, "Call Jane and Bob")) == time
