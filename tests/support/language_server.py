"""The language server's WebSocket, as the IDE uses it."""

import json

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from support.waiting import PATIENCE


def language_server(client, **options):
    headers = {"Authorization": f"Bearer {client.token}"} if client.token else {}
    return connect(f"{client.url.replace('http', 'ws')}/api/v1/lsp", additional_headers=headers, proxy=None, **options)


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            socket.recv(PATIENCE)
    return closed.value.rcvd.code


def ask(socket, method, params):
    socket.send(json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}))
    while (answer := json.loads(socket.recv(PATIENCE))).get("id") != method:
        pass
    return answer


def initialize(socket):
    assert "capabilities" in ask(socket, "initialize", {"capabilities": {}})["result"]
    socket.send(json.dumps({"jsonrpc": "2.0", "method": "initialized", "params": {}}))
