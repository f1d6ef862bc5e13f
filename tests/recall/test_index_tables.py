"""The index's own containers, against Python's."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.recall.index.hash_table import HashTable
from bot.recall.index.row_lists import RowLists
from bot.recall.index.row_vectors import RowVectors
from bot.recall.word_vectors import DIMENSIONS

KEYS = st.integers(-(2**63), 2**63 - 1).filter(bool) | st.integers(1, 40).map(lambda key: key * 48)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.lists(KEYS, unique=True), max_size=6))
def test_a_hash_table_numbers_keys_as_a_dict_does(batches):
    table, expected, length = HashTable(), {}, 1
    for batch in batches:
        new = [key for key in batch if key not in expected]
        expected |= zip(new, range(length, length := length + len(new)), strict=True)
        table.add(np.array(new, np.int64))
        if batch:
            table.erase(expected.pop(batch[0]))
        keys = [key for batch in batches for key in batch]
        found = table.find(np.array(keys, np.int64)).tolist()
        assert found == [expected.get(key, 0) for key in keys]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 3), min_size=12, max_size=12), st.sets(st.integers(0, 11)))
def test_row_lists_keep_what_is_not_removed_from_blocks_and_single_rows(keys, removed):
    lists = RowLists()
    for offset in (0, 8):
        block = np.array(keys[offset : offset + 4])
        lists.extend(*np.unique(block, return_counts=True), block.argsort(kind="stable"), offset)
    lists.add(keys[7:3:-1], range(7, 3, -1))
    for row in removed:
        lists.remove(keys[row], row)
    for key in range(5):
        expected = [row for row in range(12) if keys[row] == key and row not in removed]
        assert (sorted(lists[key]), lists.count(key)) == (expected, len(expected))


def test_rows_that_share_a_place_in_the_cache_keep_their_own_vectors():
    class Source:
        def gists(self, rows):
            return np.eye(DIMENSIONS, dtype=np.float32)[rows % 251]

    source = Source()
    vectors, rows = RowVectors(source.gists), np.arange(1, 20_000).reshape(7, -1)
    for _ in range(2):
        assert (vectors[rows].argmax(axis=-1) == rows % 251).all()
