"""The probe side of a join on unique keys: finds each key's row in a chained hash table, or -1."""

import numpy as np

from dae import i32, kernel, u32

BUCKETS = 256
NO_ROW = -1


def bucket_of(key):
    return (key ^ key >> 8 ^ key >> 16) % BUCKETS


@kernel
def hash_join(first_row: i32[BUCKETS], next_row: i32[:], keys: u32[:], probes: u32[:], matches: i32[:]) -> None:
    for p, probe in enumerate(probes):
        row = first_row[bucket_of(probe)]
        while row != NO_ROW and keys[row] != probe:
            row = next_row[row]
        matches[p] = row


def make_data(rng: np.random.Generator) -> dict[str, object]:
    """Chains hold three rows on average, and three probes in four find one."""
    known = rng.choice(1 << 24, 4 * BUCKETS, replace=False).astype(np.uint32)
    keys, probes = known[: 3 * BUCKETS], rng.choice(known, 512)
    first_row, next_row = np.full(BUCKETS, NO_ROW, np.int32), np.zeros(len(keys), np.int32)
    for row, bucket in enumerate(bucket_of(keys)):
        next_row[row], first_row[bucket] = first_row[bucket], row
    matches = np.zeros(len(probes), np.int32)
    return {"first_row": first_row, "next_row": next_row, "keys": keys, "probes": probes, "matches": matches}
