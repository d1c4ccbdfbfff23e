from collections import Counter
from random import Random

import networkx as nx
import pytest

from experiments.engine.topologies import TOPOLOGIES, wire
from surveys.design import Arm

SIZES = [(n, k) for n in (*range(2, 14), 40, 63, 125) for k in (1, 2, 3, 4, 5, 10, 15)]
PATH = ((10, 20), (20, 30), (30, 10), (10, 20), (40, 40))


def wired(topology, n, k=4, seed=0, **fields):
    return wire(Arm(topology=topology, neighbours=k, **fields), n, Random(seed))


def is_mutual(rows):
    return all(viewer in rows[source] for viewer, row in enumerate(rows) for source in row)


@pytest.mark.parametrize("topology", TOPOLOGIES.built_in)
def test_in_any_crowd_nobody_sees_themselves_a_stranger_or_anyone_twice(topology):
    for n, k in [(0, 4), (1, 4), *SIZES]:
        rows = wired(topology, n, k, edges=PATH)
        assert len(rows) == n
        for viewer, row in enumerate(rows):
            assert len(row) == len(set(row) & (set(range(n)) - {viewer})), (n, k)


@pytest.mark.parametrize(
    "topology",
    ["directed-regular", "random-out", "undirected-regular", "variable", "small-world", "preferential"],
)
def test_the_seed_alone_decides_a_random_graph(topology):
    assert wired(topology, 40, seed=1) == wired(topology, 40, seed=1) != wired(topology, 40, seed=2)


def test_directed_regular_has_every_in_and_out_degree_k_or_as_many_as_there_are():
    for n, k in SIZES:
        rows = wired("directed-regular", n, k)
        seen_by = Counter(source for row in rows for source in row)
        assert {len(row) for row in rows} == {seen_by[seat] for seat in range(n)} == {min(k, n - 1)}


def test_directed_regular_keeps_nothing_of_the_ring_that_it_starts_from():
    rows = wired("directed-regular", 1000, 5)
    assert sum((source - viewer) % 1000 <= 5 for viewer, row in enumerate(rows) for source in row) < 75


def test_undirected_regular_is_regular_but_for_one_person_where_no_such_graph_exists():
    for n, k in SIZES:
        rows, degree = wired("undirected-regular", n, k), min(k, n - 1)
        assert is_mutual(rows)
        assert sorted(map(len, rows)) == [degree - n * degree % 2] + [degree] * (n - 1), (n, k)


def test_random_and_ring_degrees():
    for n, k in SIZES:
        assert set(map(len, wired("random-out", n, k))) == {min(k, n - 1)}
        assert set(map(len, wired("ring", n, 2 * k))) == {min(2 * k, n - 1)}
    assert set(map(len, wired("variable", 500, 15, fewest_neighbours=3))) == set(range(3, 16))


def test_a_small_world_has_the_rings_edges_and_shorter_paths():
    ring, world = (nx.Graph(dict(enumerate(wired(name, 100)))) for name in ("ring", "small-world"))
    assert ring.number_of_edges() == world.number_of_edges() == 200
    assert nx.average_shortest_path_length(world) < nx.average_shortest_path_length(ring) / 1.5


def test_preferential_attachment_makes_hubs_around_a_mean_of_k():
    degrees = list(map(len, wired("preferential", 500)))
    assert sum(degrees) / 500 == pytest.approx(4, abs=0.05)
    assert max(degrees) > 25


def test_fixed_shapes():
    assert wired("star", 4) == [[1, 2, 3], [0], [0], [0]]
    assert wired("complete", 3) == [[1, 2], [0, 2], [0, 1]]
    assert wired("none", 2) == [[], []]
    assert wired("edge-list", 4, edges=PATH) == [[1], [2], [0], []]
    assert wired("edge-list", 2, edges=PATH) == [[1], []]
