"""Whether the person is away, and whether their devices may buzz."""

import re
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.storage import preferences
from steward.core.storage.database import Transaction
from steward.ping.results import Presence

AWAY, SNOOZE, QUIET_HOURS = "ping.away", "ping.snooze_until", "ping.quiet_hours"
ANY_CHANGE = "presence"

_TIME = re.compile(r"([0-9]{1,2})(?:[:.h]?([0-9]{2}))?\s*(?:([ap])\.?m?\.?)?")


def is_away(tx: Transaction) -> bool:
    return bool(preferences.get(tx, AWAY))


def set_away(tx: Transaction, away: bool) -> None:
    preferences.put(tx, AWAY, away or None)
    tx.signal(ANY_CHANGE)


def snooze(tx: Transaction, minutes: int) -> None:
    preferences.put(tx, SNOOZE, clock.after(60 * minutes).isoformat() if minutes else None)


def set_quiet_hours(tx: Transaction, hours: str | None, time_zone: str) -> None:
    if hours is None or hours.casefold() == "off":
        preferences.put(tx, QUIET_HOURS, None)
        return
    try:
        ZoneInfo(time_zone)
    except (KeyError, ValueError, OSError):
        raise StewardError(
            "VALIDATION_ERROR",
            f"There is no time zone {time_zone!r}.",
            "Name one like Europe/Zurich.",
            field="time_zone",
        ) from None
    start, end = _span(hours)
    preferences.put(tx, QUIET_HOURS, {"hours": f"{start:%H:%M}-{end:%H:%M}", "time_zone": time_zone})


def quiet_until(tx: Transaction) -> datetime | None:
    now = clock.now()
    until = _end_of_snooze(tx, now)
    if quiet := preferences.get(tx, QUIET_HOURS):
        zone, span = ZoneInfo(quiet["time_zone"]), _span(quiet["hours"])
        until = _end_of(span, until.astimezone(zone))
    return until.astimezone(UTC) if until > now else None


def describe(tx: Transaction) -> Presence:
    now, quiet = clock.now(), preferences.get(tx, QUIET_HOURS) or {}
    until, zone = quiet_until(tx), quiet.get("time_zone")
    return Presence(
        away=is_away(tx),
        snoozed=_end_of_snooze(tx, now) > now,
        quiet_hours=quiet.get("hours"),
        time_zone=zone,
        quiet_until=until,
        quiet_until_there=f"{until.astimezone(ZoneInfo(zone)):%H:%M} ({zone})" if until and zone else None,
    )


def _end_of_snooze(tx: Transaction, now: datetime) -> datetime:
    stored = preferences.get(tx, SNOOZE)
    return max(now, datetime.fromisoformat(stored)) if stored else now


def _span(hours: str) -> tuple[time, time]:
    text = hours.casefold().replace("noon", "12pm").replace("midnight", "12am").removeprefix("from")
    try:
        start, end = (
            _time(part.strip(), "a" in text or "p" in text) for part in re.split("[-–—]|to|until", text)
        )
    except ValueError:
        start = end = time()
    if start == end:
        raise StewardError(
            "VALIDATION_ERROR",
            "Those do not read as two different times, each with its am or pm if either has one.",
            "Give quiet hours like 22:00-07:00 or 10pm-7am, or off.",
            field="hours",
        )
    return start, end


def _time(text: str, is_twelve_hour: bool) -> time:
    """Beside "7am", a bare "10" could be either half of the day, and is refused."""
    if not (parts := _TIME.fullmatch(text)):
        raise ValueError(text)
    hour, minute, half = int(parts[1]), int(parts[2] or 0), parts[3]
    if is_twelve_hour and bool(half) != (1 <= hour <= 12):
        raise ValueError(text)
    if half:
        hour = hour % 12 + (12 if half == "p" else 0)
    return time(0 if hour == 24 else hour, minute)


def _end_of(span: tuple[time, time], moment: datetime) -> datetime:
    """The end of the quiet hours that `moment` lies in, or else `moment`."""
    (start, end), now = span, moment.time()
    if not (start <= now < end if start < end else now >= start or now < end):
        return moment
    return datetime.combine(moment.date() + timedelta(days=now >= end), end, moment.tzinfo)
