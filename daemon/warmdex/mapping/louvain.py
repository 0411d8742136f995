"""A worker that finds communities. networkx would add 12 MB to the daemon for good, and hold its interpreter's lock."""

import networkx

from warmdex import workers

Ties = list[tuple[int, int, float]]

_RESOLUTION = 1.3


def communities(ties: Ties) -> list[list[int]]:
    """All nodes are numbers, whose order in a set never varies."""
    graph = networkx.Graph()
    graph.add_weighted_edges_from(ties)
    return sorted(map(sorted, networkx.community.louvain_communities(graph, resolution=_RESOLUTION, seed=0)))


if __name__ == "__main__":
    workers.serve(communities, Ties, niceness=5)
