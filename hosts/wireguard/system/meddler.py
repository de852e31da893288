"""meddler.py PORT TUNNEL_PORT: relays to this host's tunnel, with a forgery before each datagram and a copy after."""

import socket
import sys

port, tunnel = int(sys.argv[1]), ("127.0.0.1", int(sys.argv[2]))
with socket.socket(type=socket.SOCK_DGRAM) as relay:
    relay.bind(("", port))
    peer = tunnel
    while True:
        datagram, sender = relay.recvfrom(65536)
        if sender == tunnel:
            relay.sendto(datagram, peer)
            continue
        peer = sender
        forged = bytearray(datagram)
        # In a ping this is payload, so a tunnel that skipped the tag would pass on a well-formed IP packet.
        forged[-33 if len(forged) > 32 else -1] ^= 1
        for each in (bytes(forged), datagram, datagram):
            relay.sendto(each, tunnel)
