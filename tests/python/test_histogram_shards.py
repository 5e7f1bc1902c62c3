"""The check on a histogram's edges runs along its bins, which shards must not take for paths."""

import numpy as np
import pytest

import catenc as ct


def test_a_histogram_with_more_bins_than_paths_is_sharded() -> None:
    program = ct.compile("histogram(f64(arange(n)) * 2, 20000, (0, 20000))[0]")
    shards = program.shards(2, n=9000)
    counts = shards.combine([shard() for shard in shards])
    assert np.array_equal(counts, np.histogram(np.arange(9000) * 2, 20000, (0, 20000))[0])


def test_shards_refuse_bins_of_no_width() -> None:
    program = ct.compile("histogram(rand(n), bins, (1000, 1001))[0]")
    with pytest.raises(ct.Error, match="edges differ in f32"):
        shards = program.shards(2, n=9000, bins=20000)
        shards.combine([shard() for shard in shards])
