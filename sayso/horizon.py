"""The days that Sayso plans for. It takes no new date outside them, and a repeat ends with the last of them."""

import datetime

FIRST_DAY = datetime.date(1900, 1, 1)
LAST_DAY = datetime.date(2199, 12, 31)


def is_within_horizon(day: datetime.date) -> bool:
    return FIRST_DAY <= day <= LAST_DAY
