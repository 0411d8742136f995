"""A worker that finds communities. In the daemon, networkx would add 12 MB for good, and hold the GIL."""

import networkx

from warmdex import workers

Edges = list[tuple[int, int, float]]

_RESOLUTION = 1.3


def communities(weighted_edges: Edges) -> list[list[int]]:
    """Cluster a weighted graph. The result is deterministic, because sets of integers have a fixed order."""
    graph = networkx.Graph()
    graph.add_weighted_edges_from(weighted_edges)
    return sorted(map(sorted, networkx.community.louvain_communities(graph, resolution=_RESOLUTION, seed=0)))


if __name__ == "__main__":
    workers.serve(communities, Edges, niceness=5)
