"""One process of the service."""

import gc
import math
import signal
import socket
from collections.abc import Callable

import uvicorn
from sse_starlette.sse import AppStatus

from pincers.apps.http.app import build_app
from pincers.apps.http.options import Options
from pincers.readers.workers.cores import share_cores
from pincers.settings import Settings

# Longer than load balancers keep an idle connection, so that they never send on one that we are closing.
_KEEP_ALIVE_SECONDS = 75
_DRAIN_MARGIN_SECONDS = 5


def serve(
    settings: Settings, options: Options, listener: socket.socket, on_ready: Callable[[], None]
) -> None:
    """Until SIGTERM or SIGINT, and then until the calls under way have ended."""

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            gc.freeze()  # The collector would otherwise walk every imported module, again and again.
            on_ready()

    share_cores(options.workers)
    longest_call = max(settings.timeout_seconds, settings.image_timeout_seconds)
    config = uvicorn.Config(
        build_app(settings, options),
        lifespan="on",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=math.ceil(longest_call) + _DRAIN_MARGIN_SECONDS,
    )
    server = Server(config)
    # It would cut every MCP stream at the signal, before its result is sent.
    AppStatus.disable_automatic_graceful_drain()  # type: ignore[no-untyped-call]
    # uvicorn raises the signal again once it has drained, which must not look like being killed.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    server.run([listener])
