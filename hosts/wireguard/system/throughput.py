"""throughput.py PROVIDER: iperf3 through a pair of our tunnels and through a pair of wireguard-go's, in turns."""

import os
import statistics
import sys

from lab import two_hosts

ROUNDS, SECONDS, TARGET = 7, 2, 0.95

provider = sys.argv[1]
if os.geteuid() != 0:
    print("The tunnel was not measured: making network namespaces needs root.")
    sys.exit()
with two_hosts() as ours, two_hosts() as theirs:
    for host, peer in (ours, ours[::-1]):
        host.start_owl(peer, peer.endpoint())
    for host, peer in (theirs, theirs[::-1]):
        host.start_wireguard_go(peer, peer.endpoint())
    for _, server in (ours, theirs):
        server.serve_iperf()
    rounds = [[client.iperf(server, SECONDS) / 1e9 for client, server in (ours, theirs)] for _ in range(ROUNDS)]

title = f"WireGuard tunnel, iperf3, {provider}"
print(title)
medians = []
for name, rates in zip(("owl-wg", "wireguard-go"), zip(*rounds, strict=True), strict=True):
    low, median, high = statistics.quantiles(rates)
    medians.append(median)
    print(f"  {name:<20}{median:>9.2f} Gbit/s  ({low:.2f} to {high:.2f})")
ratio = medians[0] / medians[1]
verdict = f"\t{ratio:.2f}\t>= {TARGET}\t{'met' if ratio >= TARGET else 'short'}"
print(f"{title}: times as fast as wireguard-go" + (verdict if provider == "fast" else f": {ratio:.2f}"))
