"""For tests of the product's own time limits, which cannot wait for an event."""

import contextlib

from pincers import PincersError


def with_enough_time(check, seconds):
    """Calls `check` with a time limit, and with longer ones if the machine was too busy for that.

    `check` must scale with its limit, so that a real fault fails at every length.
    """
    for limit in (seconds, 3 * seconds):
        with contextlib.suppress(AssertionError, PincersError):
            return check(limit)
    return check(max(6 * seconds, 10))
