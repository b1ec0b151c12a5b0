"""The example of reuse across runs."""

import numpy as np
import pytest

from dae.examples.packed_gemm import ABSENT, COLUMNS, ROWS, Source, packed_gemm, translate

WHERE = np.array([3, ABSENT, 0, 5, 1, 4, 2], np.uint32)
B = np.random.default_rng(0).integers(-128, 128, (6, COLUMNS), np.int8)  # id 6 is in the map, and has no row
FIELDS = np.random.default_rng(1).integers(0, 256, (2, ROWS, 6), np.uint8)
IDS = [5, 0, 3]


def product(fields, b=B):
    return fields[:, WHERE[IDS]].astype(np.int32) @ b[IDS]


def read_arrays(run):
    return {array for array, use in run.counters.ports.items() if use.reads}


@pytest.fixture(scope="module")
def translation():
    return Source(WHERE, B).translate(IDS, latency=4)


def forbid_runs(monkeypatch):
    for each in (translate, packed_gemm):
        monkeypatch.setattr(each, "simulate", lambda *_, **__: pytest.fail("a kernel ran"))


def test_only_the_translation_reads_the_map(translation):
    assert translation.run.counters.ports["where"].reads == len(IDS)
    for fields in FIELDS:
        run = translation.source.multiply(translation, fields, latency=4)
        assert np.array_equal(run.outputs["c"], product(fields))
        assert read_arrays(run) == {"slots", "fields", "packed"}


def test_a_stale_translation_is_refused_and_a_new_one_works(monkeypatch):
    source = Source(WHERE, B)
    old = source.translate(IDS, latency=4)
    changed = ~B
    source.update(WHERE, changed)
    changed[:] = 0  # the source has its own copy
    run = source.multiply(source.translate(IDS, latency=4), FIELDS[0], latency=4)
    assert np.array_equal(run.outputs["c"], product(FIELDS[0], ~B))
    forbid_runs(monkeypatch)
    with pytest.raises(ValueError, match="stale"):
        source.multiply(old, FIELDS[0])


def test_a_translation_for_another_source_is_refused(translation, monkeypatch):
    forbid_runs(monkeypatch)
    with pytest.raises(ValueError, match="another source"):
        Source(WHERE, ~B).multiply(translation, FIELDS[0])


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        ([0, 1], "id 1 is unknown"),
        ([7], "id 7 is unknown"),
        ([-2], "id -2 is unknown"),
        ([0, 3, 0], "id 0 is repeated"),
        ([5, 6], "id 6 is past the 6 rows of B"),
    ],
)
def test_bad_ids_are_refused(ids, message, monkeypatch):
    forbid_runs(monkeypatch)
    with pytest.raises(ValueError, match=message):
        Source(WHERE, B).translate(ids)
