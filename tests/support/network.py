"""A resolver and a connector that keep every packet on loopback, even when the guard is broken."""

import socket

from pincers.net.guard import Guard
from pincers.net.transport import Transport
from pincers.net.wire.stream import Stream


class FakeNetwork:
    """Names resolve as `answers` says. Each address is noted, and loopback is dialled instead."""

    def __init__(self, answers=None, dead=()):
        self.answers = answers or {}
        self.dead = dead
        self.dialled = []
        self.looked_up = []

    async def resolve(self, host):
        self.looked_up.append(host)
        if host not in self.answers:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        answer = self.answers[host]
        return await answer() if callable(answer) else answer

    async def connect(self, address, port):
        self.dialled.append(address)
        if address in self.dead:
            await self.dead[address]()
        if port < 1024:
            raise ConnectionRefusedError("no test server listens on a low port")
        return await Stream.connect("127.0.0.1", port)

    def transport(self, settings):
        return Transport(Guard(settings, self.resolve), self.connect)
