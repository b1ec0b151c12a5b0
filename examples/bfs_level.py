"""One level of a breadth-first search: visits the frontier's new neighbours, and returns how many there are."""

import numpy as np

from dae import i32, kernel, u32

UNSEEN = -1


@kernel
def bfs_level(frontier: u32[:], first_edge: u32[:], edges: u32[:], level: i32, levels: i32[:], reached: u32[:]) -> u32:
    count = 0
    for vertex in frontier:
        for neighbour in edges[first_edge[vertex] : first_edge[vertex + 1]]:
            if levels[neighbour] == UNSEEN:
                levels[neighbour] = level
                reached[count] = neighbour
                count += 1
    return count


def make_data(rng: np.random.Generator) -> dict[str, object]:
    """The third level of a search, in a graph whose edges favour a few hubs."""
    vertices = 1024
    first_edge = np.cumsum([0, *(3 + rng.geometric(1 / 6, vertices))]).astype(np.uint32)
    edges = (vertices * rng.random(first_edge[-1]) ** 2).astype(np.uint32)
    levels = np.full(vertices, UNSEEN, np.int32)
    frontier = rng.choice(vertices, 3, replace=False).astype(np.uint32)
    levels[frontier] = 0
    for level in (1, 2):
        neighbours = np.concatenate([edges[first_edge[vertex] : first_edge[vertex + 1]] for vertex in frontier])
        frontier = rng.permutation(np.unique(neighbours[levels[neighbours] == UNSEEN]))
        levels[frontier] = level
    reached = np.zeros(vertices, np.uint32)
    return {
        "frontier": frontier,
        "first_edge": first_edge,
        "edges": edges,
        "level": 3,
        "levels": levels,
        "reached": reached,
    }
