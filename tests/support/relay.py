"""A relay on loopback that stands for a bad network."""

import socket
import threading
from contextlib import suppress
from select import select


class Relay:
    """It drops each connection once it has carried `marker` from the server, for the first `times` times."""

    def __init__(self, port, marker, times):
        self.drops_left = times
        self._port, self._marker = port, marker
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._carry, args=[self._listener.accept()[0]], daemon=True).start()

    def _carry(self, client):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self._port)) as server:
            while data := (source := select([client, server], [], [])[0][0]).recv(65536):
                if source is server and self.drops_left and self._marker in data:
                    self.drops_left -= 1
                    client.sendall(data[: data.index(self._marker)])
                    return
                (server if source is client else client).sendall(data)

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
