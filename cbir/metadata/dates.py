"""Dates as tags and file names spell them. They stay as the clock showed them, with no time zone."""

import re
from contextlib import suppress
from datetime import datetime

EARLIEST = 1826  # No photograph is older.
UNSET = {datetime(1970, 1, 1), datetime(1904, 1, 1)}  # What a clock that was never set gives.
# As in IMG_20190608_123456, IMG-20190608-WA0001 and "Screenshot 2019-06-08 at 12.34.56".
IN_NAME = re.compile(
    r"(?<![0-9])((?:19|20)\d\d)([-_. ]?)([01]\d)\2([0-3]\d)"
    r"(?:(?:[-_ T.]| at )?([0-2]?\d)([-_.:h]?)([0-5]\d)(?:\6|m)([0-5]\d)(?:\d{3})?(?:\s([AP])M)?)?(?![0-9])"
)
# A hash or a UUID.
RANDOM_NAME = re.compile(r"[0-9a-f]{16}|[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-", re.IGNORECASE)


def parse_date(written: str) -> datetime | None:
    """EXIF's form or ISO's. XMP may leave off all but the year."""
    found = re.match(r"\s*(\d{4})(?:\D(\d\d?)(?:\D(\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?)?)?", written)
    with suppress(ValueError):
        if found:
            year, month, day, hour, minute, second = (int(number or 0) for number in found.groups())
            return plausible(datetime(year, month or 1, day or 1, hour, minute, second))
    return None


def date_in_name(name: str) -> datetime | None:
    """Only with the year first, since 01-02-2019 has two readings."""
    if re.search(r"[a-f]", "".join(RANDOM_NAME.findall(name)), re.IGNORECASE):
        return None
    for found in IN_NAME.finditer(name):
        with suppress(ValueError):
            year, month, day, hour, minute, second = (int(found[n] or 0) for n in (1, 3, 4, 5, 7, 8))
            hour = hour % 12 + 12 * (found[9] == "P") if found[9] else hour
            if (date := datetime(year, month, day, hour, minute, second)).year <= datetime.now().year:
                return plausible(date)
    return None


def plausible(date: datetime) -> datetime | None:
    return date if date.year >= EARLIEST and date not in UNSET else None
