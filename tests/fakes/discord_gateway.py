"""The gateway of the Discord stand-in: sessions that can be resumed, dropped and refused."""

from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from tests.fakes import discord_payloads as world

MESSAGE_CONTENT = 1 << 15


@dataclass
class Session:
    id: str
    shard: list
    intents: int
    socket: web.WebSocketResponse
    events: list = field(default_factory=list)

    @property
    def has_guild(self):
        return (world.GUILD >> 22) % self.shard[1] == self.shard[0]

    async def dispatch(self, name, data):
        """An event for a dropped socket is kept, for when the session is resumed."""
        self.events.append({"op": 0, "t": name, "s": len(self.events) + 1, "d": data})
        if not self.socket.closed:
            await self.socket.send_json(self.events[-1])


class Gateway:
    def __init__(self, service):
        self.service = service
        self.sessions = {}
        """The latest session of each shard."""
        self.logins = []
        """Every IDENTIFY, refused ones included."""
        self.resumes = 0
        self.flapping = False
        """Drop every session as soon as it starts or resumes."""
        self._sockets = set()

    @property
    def connected(self):
        return any(not session.socket.closed for session in self.sessions.values())

    async def dispatch(self, name, data):
        """Send an event to the shard that Discord would: DMs go to shard 0."""
        in_guild = "guild_id" in data or name.startswith("GUILD_")
        for session in self.sessions.values():
            if session.has_guild if in_guild else session.shard[0] == 0:
                hidden = name == "MESSAGE_CREATE" and in_guild and not data["mentions"]
                blank = hidden and not session.intents & MESSAGE_CONTENT
                await session.dispatch(name, data | {"content": ""} if blank else data)

    async def drop(self, code=4000):
        for socket in list(self._sockets):
            await socket.close(code=code)

    async def serve(self, request):
        socket = web.WebSocketResponse(timeout=0.1)
        await socket.prepare(request)
        self._sockets.add(socket)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41_250}})
        async for frame in socket:
            if frame.type is WSMsgType.TEXT:
                await self._receive(socket, frame.json()["op"], frame.json()["d"])
                self.service.changed.set()
        self._sockets.discard(socket)
        self.service.changed.set()
        return socket

    async def _receive(self, socket, op, data):
        if op == 1:
            await socket.send_json({"op": 11})
        elif op not in (2, 6):
            await socket.close(code=4001)
        elif data["token"] != self.service.token:
            await socket.close(code=4004)
        else:
            await (self._identify if op == 2 else self._resume)(socket, data)
            if self.flapping:
                await socket.close(code=4000)

    async def _identify(self, socket, data):
        self.logins.append(data)
        shard = data.get("shard", [0, 1])
        if data["intents"] & MESSAGE_CONTENT and not self.service.message_content:
            await socket.close(code=4014)
        elif shard[1] < self.service.shards:
            await socket.close(code=4011)
        else:
            await self._start(Session(f"session{len(self.logins)}", shard, data["intents"], socket))

    async def _start(self, session):
        present = session.has_guild and self.service.in_guild
        ready = {
            "user": world.ME.json,
            "guilds": [{"id": str(world.GUILD), "unavailable": True}] if present else [],
            "session_id": session.id,
            "resume_gateway_url": self.service.gateway_url,
            "shard": session.shard,
            "application": {"id": str(world.APP), "flags": 0},
        }
        await session.dispatch("READY", ready)
        if present and not self.service.outage:
            await session.dispatch("GUILD_CREATE", world.guild(self.service.threads.values()))
        self.sessions[session.shard[0]] = session

    async def _resume(self, socket, data):
        session = next((s for s in self.sessions.values() if s.id == data["session_id"]), None)
        if session is None:
            await socket.send_json({"op": 9, "d": False})
            return
        self.resumes += 1
        session.socket = socket
        for event in session.events[data["seq"] :]:
            await socket.send_json(event)
        await session.dispatch("RESUMED", {})
