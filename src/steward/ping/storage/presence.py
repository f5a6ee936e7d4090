"""Whether the person is away, and whether their devices may buzz."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.storage import preferences
from steward.core.storage.database import Transaction
from steward.ping.results import Presence

AWAY, SNOOZE, QUIET_HOURS = "ping.away", "ping.snooze_until", "ping.quiet_hours"


def is_away(tx: Transaction) -> bool:
    return bool(preferences.get(tx, AWAY))


def set_away(tx: Transaction, away: bool) -> None:
    preferences.put(tx, AWAY, away or None)


def snooze(tx: Transaction, minutes: int) -> None:
    preferences.put(tx, SNOOZE, clock.after(60 * minutes).isoformat() if minutes else None)


def set_quiet_hours(tx: Transaction, hours: str | None, time_zone: str) -> None:
    if hours is None:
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
    return Presence(
        away=is_away(tx),
        snoozed=_end_of_snooze(tx, now) > now,
        quiet_hours=quiet.get("hours"),
        time_zone=quiet.get("time_zone"),
        quiet_until=quiet_until(tx),
    )


def _end_of_snooze(tx: Transaction, now: datetime) -> datetime:
    stored = preferences.get(tx, SNOOZE)
    return max(now, datetime.fromisoformat(stored)) if stored else now


def _span(hours: str) -> tuple[time, time]:
    try:
        start, end = (
            time(int(hour), int(minute or 0))
            for hour, _, minute in (part.partition(":") for part in hours.replace("–", "-").split("-"))
        )
    except (ValueError, OverflowError):
        start = end = time()
    if start == end:
        raise StewardError(
            "VALIDATION_ERROR",
            "Those are not two different times.",
            "Give quiet hours like 22:00-07:00.",
            field="hours",
        )
    return start, end


def _end_of(span: tuple[time, time], moment: datetime) -> datetime:
    """The end of the quiet hours that `moment` lies in, or else `moment`."""
    (start, end), now = span, moment.time()
    if not (start <= now < end if start < end else now >= start or now < end):
        return moment
    return datetime.combine(moment.date() + timedelta(days=now >= end), end, moment.tzinfo)
