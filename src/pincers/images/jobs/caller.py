"""What an interface knows about the caller of the current call, and the tool's arguments do not say."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from typing import Literal

Hosting = Literal["in_process", "detached", "shared"]
"""Where jobs run: in the caller's process, in one that outlives it, or in one replica of a service."""

idempotency_key: ContextVar[str] = ContextVar("pincers_idempotency_key", default="")
patience_seconds: ContextVar[float | None] = ContextVar("pincers_patience_seconds", default=None)
"""How long a call may wait before it answers `pending`. None waits to the end."""

_claims: ContextVar[ExitStack | None] = ContextVar("pincers_claims", default=None)


@contextmanager
def handing_over(patience: float | None = None) -> Iterator[None]:
    """A result counts as delivered only when this block ends, since the caller may leave until then."""
    with ExitStack() as claims:
        claims.callback(_claims.reset, _claims.set(claims))
        claims.callback(patience_seconds.reset, patience_seconds.set(patience))
        yield


def deliver(claim: AbstractContextManager[object]) -> None:
    """End the claim now, or with the enclosing `handing_over`."""
    with ExitStack() as now:
        (_claims.get() or now).enter_context(claim)
