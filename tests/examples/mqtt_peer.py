"""Either end of an MQTT 5 link, to see and make messages without the example's code."""

import io
from typing import NamedTuple

from processes import PATIENCE

CONNECT, CONNACK, PUBLISH, SUBSCRIBE, SUBACK = 0x10, 0x20, 0x30, 0x82, 0x90
USER_PROPERTY = b"\x26"


class Message(NamedTuple):
    topic: str
    properties: dict[str, str]
    payload: str = ""


def sized(data):
    size, prefix = len(data), b""
    while size > 127:
        size, low = divmod(size, 128)
        prefix += bytes([low | 128])
    return prefix + bytes([size]) + data


def read_sized(stream):
    size = shift = 0
    while (byte := stream.read(1)[0]) > 127:
        size |= (byte & 127) << shift
        shift += 7
    return stream.read(size | byte << shift)


def text(value):
    return len(value.encode()).to_bytes(2, "big") + value.encode()


def read_text(stream):
    return stream.read(int.from_bytes(stream.read(2), "big")).decode()


class Peer:
    def __init__(self, connection):
        connection.settimeout(PATIENCE)
        self.socket, self.stream = connection, connection.makefile("rb")

    def subscribe(self, topic_filter):
        """Plays a client, at QoS 0."""
        self.send(CONNECT, text("MQTT") + b"\x05\x02\0\0" + sized(b"") + text(""))  # clean start, no keep-alive
        self.expect(CONNACK)
        self.send(SUBSCRIBE, b"\0\1" + sized(b"") + text(topic_filter) + b"\0")
        self.expect(SUBACK)
        return self

    def send(self, kind, body):
        self.socket.sendall(bytes([kind]) + sized(body))

    def expect(self, kind):
        if (found := self.stream.read(1)) != bytes([kind]):
            raise RuntimeError(f"expected a packet of type {kind:#x}, not {found!r}")
        return io.BytesIO(read_sized(self.stream))

    def publish(self, message):
        pairs = b"".join(USER_PROPERTY + text(name) + text(value) for name, value in message.properties.items())
        self.send(PUBLISH, text(message.topic) + sized(pairs) + message.payload.encode())

    def receive(self):
        body = self.expect(PUBLISH)
        topic, pairs, properties = read_text(body), io.BytesIO(read_sized(body)), {}
        while pairs.read(1) == USER_PROPERTY:
            name = read_text(pairs)
            properties[name] = read_text(pairs)
        return Message(topic, properties, body.read().decode())

    def close(self):
        self.stream.close()
        self.socket.close()
