"""A scriptable link between a client and a plain-text IMAP server."""

import asyncio
import contextlib
import re
from dataclasses import dataclass

from mailsorter.demo.servers import HOST, BackgroundLoop

_COMMAND = re.compile(rb"(\S+) ((?:UID )?[A-Z]+)(?: (.*))?\r\n", re.IGNORECASE)
_LITERAL = re.compile(rb"\{(\d+)(\+?)\}\r\n\Z")
_LONGEST_LINE = 2**26

WRITES = {
    *("APPEND", "CREATE", "DELETE", "RENAME", "SUBSCRIBE", "UNSUBSCRIBE", "CLOSE"),
    *(uid + name for uid in ("", "UID ") for name in ("COPY", "MOVE", "STORE", "EXPUNGE")),
}


@dataclass
class Command:
    tag: bytes
    name: str  # in capitals, such as "UID MOVE"
    arguments: bytes  # up to the first literal
    folder: str | None  # the one selected, as the server spells it
    cut_after: bool = False

    @property
    def line(self):
        return b" ".join(filter(None, [self.tag, self.name.encode(), self.arguments])) + b"\r\n"


class Proxy:
    """Listens on `port`. Use it in a `with` block, or call `close`.

    delay        seconds added to each round trip, with no loss of throughput
    commands     every command seen, and `bytes_down` and `bytes_up` the traffic
    connections  how many were ever made, and `open_connections` how many are left

    To script it, replace or override `on_command` and `on_reply`. They may block.
    """

    host = HOST

    def __init__(self, server, *, delay=0):
        self.server = server
        self.delay = delay
        self.commands = []
        self.bytes_down = self.bytes_up = self.connections = self.cuts = 0
        self._cut = None
        self._links = set()
        self._loop = BackgroundLoop()
        self.port = self._loop.listen(
            lambda: asyncio.start_server(self._serve, HOST, 0, limit=_LONGEST_LINE)
        )

    def on_command(self, command):
        """May change the command. Return b"NO why" to answer in the server's place.

        Lines before the last, as in b"* BYE\\r\\nNO why", go out untagged.
        """

    def on_reply(self, command, reply):
        """Return what the client gets for one reply, literals included. `command` may be None."""
        return reply

    def cut_before(self, which):
        """Hang up, once, in place of a command: the Nth from now, or the next of that name."""
        self._cut = self._matcher(which), "before"

    def cut_after(self, which):
        """Likewise, but the server carries the command out. The client never hears so."""
        self._cut = self._matcher(which), "after"

    def mend(self):
        """Call off a cut that has not happened."""
        self._cut = None

    def hang_up(self):
        self._on_each_link(_Link.close)

    def stall(self):
        """The connections that are open carry nothing more, and do not close. New ones work."""
        self._on_each_link(_Link.stall)

    def say(self, reply):
        """Send an untagged line to every client."""
        self._on_each_link(lambda link: link.send(reply + b"\r\n"))

    def count(self, *names):
        return sum(command.name in names for command in self.commands)

    def writes(self):
        return [command for command in self.commands if command.name in WRITES]

    def idling(self):
        return any(link.idling for link in list(self._links))

    @property
    def open_connections(self):
        return len(self._links)

    def reset_counts(self):
        self.commands.clear()
        self.bytes_down = self.bytes_up = self.connections = self.cuts = 0

    def close(self):
        self._loop.close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def _matcher(self, which):
        if isinstance(which, str):
            return lambda command: command.name == which
        position = len(self.commands) + which
        return lambda command: len(self.commands) == position

    def _cut_for(self, command):
        if not (self._cut and self._cut[0](command)):
            return None
        self.cuts += 1
        (_, when), self._cut = self._cut, None
        return when

    def _on_each_link(self, act):
        async def on_the_loop():
            for link in list(self._links):
                act(link)

        self._loop.run(on_the_loop())

    async def _serve(self, client_reader, client):
        self.connections += 1
        with contextlib.closing(client), contextlib.suppress(OSError, EOFError):
            server_reader, server = await asyncio.open_connection(
                self.server.host, self.server.port, limit=_LONGEST_LINE
            )
            self._links.add(link := _Link(self, client, server))
            try:
                await link.carry(client_reader, server_reader)
            finally:
                self._links.discard(link)


class _Link:
    """One client's connection, and the one to the server that goes with it."""

    def __init__(self, proxy, client, server):
        self.idling = False
        self._proxy, self._client, self._server = proxy, client, server
        self._stalled = False
        self._folder = None
        self._unanswered = []
        self._go_ahead = None  # for a literal: whether the server wants it
        self._in_transit = asyncio.Queue()

    async def carry(self, client_reader, server_reader):
        jobs = self._commands(client_reader), self._replies(server_reader), self._hand_over()
        upward, _, handing_over = tasks = [asyncio.create_task(job) for job in jobs]
        try:
            await asyncio.wait([upward, handing_over], return_when=asyncio.FIRST_COMPLETED)
        finally:
            self.close()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def close(self):
        self._client.close()
        self._server.close()

    def stall(self):
        self._stalled, self.idling = True, False

    def send(self, reply):
        """None hangs up."""
        if not self._stalled:
            due = asyncio.get_running_loop().time() + self._proxy.delay
            self._in_transit.put_nowait((due, reply))

    async def _hand_over(self):
        while True:
            due, reply = await self._in_transit.get()
            if (wait := due - asyncio.get_running_loop().time()) > 0:
                await asyncio.sleep(wait)
            if reply is None:
                return
            self._proxy.bytes_down += len(reply)
            self._client.write(reply)

    async def _commands(self, reader):
        while line := await reader.readline():
            if self._stalled:
                continue
            if parts := _COMMAND.fullmatch(line):  # DONE and a SASL answer are not commands.
                command = self._note(parts[1], parts[2].decode().upper(), parts[3] or b"")
                cut = self._proxy._cut_for(command)
                if cut == "before":
                    return
                command.cut_after = cut == "after"
                if answer := self._proxy.on_command(command):
                    untagged, line_break, last = answer.rpartition(b"\r\n")
                    self.send(untagged + line_break + command.tag + b" " + last + b"\r\n")
                    continue
                self._unanswered.append(command)
                line = command.line
            await self._pass_on(line, reader)

    def _note(self, tag, name, arguments):
        if name in ("SELECT", "EXAMINE"):
            self._folder = (
                re.match(rb'"(?:\\.|[^"])*"|\S+', arguments)[0].strip(b'"').decode("latin-1")
            )
        self._proxy.commands.append(command := Command(tag, name, arguments, self._folder))
        return command

    async def _pass_on(self, line, reader):
        self._to_server(line)
        while literal := _LITERAL.search(line):
            if not literal[2]:
                self._go_ahead = asyncio.get_running_loop().create_future()
                if not await self._go_ahead:
                    return
            self._to_server(await reader.readexactly(int(literal[1])))
            self._to_server(line := await reader.readline())

    def _to_server(self, data):
        self._proxy.bytes_up += len(data)
        self._server.write(data)

    async def _replies(self, reader):
        try:
            while (reply := await _read_reply(reader)) and self._relay(reply):
                pass
        finally:
            self.send(None)

    def _relay(self, reply):
        """False if this is where to cut."""
        tag = reply[: reply.find(b" ")]
        finished = next((command for command in self._unanswered if command.tag == tag), None)
        command = finished or next(iter(self._unanswered), None)
        asks_for_more = reply.startswith(b"+")
        if finished:
            self._unanswered.remove(finished)
        if finished or asks_for_more:
            self.idling = asks_for_more and command.name == "IDLE" and not self._stalled
            if self._go_ahead and not self._go_ahead.done():
                self._go_ahead.set_result(asks_for_more)
        if command and command.cut_after and (self.idling or not asks_for_more):
            return not (finished or self.idling)
        self.send(self._proxy.on_reply(command, reply))
        return True


async def _read_reply(reader):
    pieces = [await reader.readline()]
    while pieces[-1].endswith(b"}\r\n") and (literal := _LITERAL.search(pieces[-1])):
        pieces += [await reader.readexactly(int(literal[1])), await reader.readline()]
    return b"".join(pieces)
