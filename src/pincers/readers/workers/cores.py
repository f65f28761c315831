"""How much can run at once."""

import os

_sharers = 1


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def share_cores(processes: int) -> None:
    """Says that this process is one of several that each start readers."""
    global _sharers  # noqa: PLW0603
    _sharers = processes


def own_cores() -> int:
    """This process's share of the cores, and at least one."""
    return max(cores() // _sharers, 1)
