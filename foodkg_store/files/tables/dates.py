"""Dates as people write them."""

import re
from datetime import date, datetime
from functools import lru_cache

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {name[:size]: number for number, name in enumerate(_MONTHS, 1) for size in (3, 4, 9)}
_TIME = r"(?:(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)? ?([AP]M)? ?(Z|UTC|[-+]\d\d:?\d\d)?)?"
_DATE = re.compile(
    rf"(\d{{1,4}}|[a-z]{{3,9}})([-/. ]|\. )(\d\d?|[a-z]{{3,9}})(?:st|nd|rd|th)?(?:\2|[.,]? )(\d{{1,4}}){_TIME}",
    re.ASCII | re.IGNORECASE,
)
# Where the year, the month and the day stand.
_PLACES = {"dmy": (2, 1, 0), "mdy": (2, 0, 1), "ymd": (0, 1, 2)}
_HALF_DAYS = {"AM": 0, "PM": 12}
# As POSIX reads a year of two digits.
_FIRST_YEAR = 1969


def _orders(first: str, mark: str, second: str, third: str) -> tuple[str, ...]:
    if first.isalpha():
        return ("mdy",)
    if len(first) == 4:
        return ("ymd",)
    if second.isalpha():
        return ("dmy",)
    if mark == " " or (len(third) != 4 and mark != "/" and len(first + second + third) != 6):
        return ()
    if mark[0] == ".":
        return ("dmy",)
    return ("dmy", "mdy", "ymd") if len(first) == len(third) == 2 else ("dmy", "mdy")


def _day(parts: tuple[str, str, str], order: str) -> date:
    year, month, day = (parts[place] for place in _PLACES[order])
    if len(year) not in (2, 4):
        raise ValueError(year)
    full_year = int(year) if len(year) == 4 else _FIRST_YEAR + (int(year) - _FIRST_YEAR) % 100
    return date(full_year, _MONTH_NUMBERS.get(month.lower()) or int(month), int(day))


def _moment(day: date, hour: str, minute: str, second: str, fraction: str, half: str, zone: str) -> str:
    hours = int(hour) % 12 + _HALF_DAYS[half.upper()] if half else int(hour)
    moment = datetime(day.year, day.month, day.day, hours, int(minute), int(second or 0)).isoformat()
    if zone:
        zone = f"{zone[:3]}:{zone[-2:]}" if zone[0] in "+-" and zone.strip("+-0:") else "Z"
    return moment + fraction.rstrip("0").rstrip(".") + zone


@lru_cache(1 << 16)
def read_date(text: str) -> dict[str, str]:
    """The ISO form of a date, or a date and time, under each order that can read it."""
    match = _DATE.fullmatch(text)
    if match is None:
        return {}
    first, mark, second, third, *time = match.groups("")
    readings = {}
    orders = _orders(first, mark, second, third)
    for order in orders:
        try:
            day = _day((first, second, third), order)
            readings[order] = _moment(day, *time) if time[0] else day.isoformat()
        except ValueError:
            continue
    # A form that tells its own order says nothing about its neighbours'.
    return dict.fromkeys(_PLACES, readings[orders[0]]) if readings and len(orders) == 1 else readings
