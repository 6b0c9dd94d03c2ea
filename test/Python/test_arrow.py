"""Arrow's files, streams and encodings, where its own reader or kernels fall short."""

import pyarrow as pa
import pytest
from segfold import Store, Table
from support import ask, refused

SUM = "SELECT count(*), sum(v) FROM t"
ONES = pa.record_batch({"v": [1] * 100})


def serialize(*batches, new=pa.ipc.new_stream, **options):
    sink = pa.BufferOutputStream()
    with new(sink, batches[0].schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        for batch in batches:
            writer.write_batch(batch)
    return sink.getvalue().to_pybytes()


@pytest.fixture
def save(tmp_path):
    def save(data):
        (path := tmp_path / "a.arrow").write_bytes(data)
        return path

    return save


TAGS = pa.array([0, 0, 0], pa.int8())
UNIONS = {
    "sparse": pa.UnionArray.from_sparse(TAGS, [pa.array([7, 8, 9])]),
    "dense": pa.UnionArray.from_dense(TAGS, pa.array([0, 1, 2], pa.int32()), [pa.array([7, 8, 9])]),
}
UNIONS["nested"] = pa.StructArray.from_arrays([UNIONS["sparse"]], ["inner"])
UNIONS["runs"] = pa.RunEndEncodedArray.from_arrays([3], [7])


@pytest.mark.parametrize("new", [pa.ipc.new_file, pa.ipc.new_stream])
@pytest.mark.parametrize("other", UNIONS.values(), ids=UNIONS)
def test_old_metadata_with_a_union(save, new, other):
    batch = pa.record_batch({"u": other, "v": [1, 2, 4], "w": [8, 16, 32]})
    path = save(serialize(batch, new=new, metadata_version=pa.ipc.MetadataVersion.V4))
    assert ask(SUM, path) == [(3, 7)]
    assert ask("SELECT count(*) FROM t", path) == [(3,)]


def test_a_stream_with_a_zeroed_tail(save):
    data = serialize(ONES, ONES, ONES)
    start = len(serialize(ONES)) - 8
    for kept in [*range(start - 16, start + 16, 4), len(data) - 100, len(data) - 8]:
        with refused("Corrupt", "a.arrow"):
            ask(SUM, save(data[:kept].ljust(len(data), b"\0")))


@pytest.mark.parametrize("options", [{}, {"use_legacy_format": True}], ids=str)
def test_streams_that_follow_each_other(save, options):
    data = serialize(ONES, ONES, **options)
    assert ask(SUM, save(data * 3)) == [(600, 600)]
    with refused("SchemaMismatch", "a second stream"):
        ask(SUM, save(data + serialize(pa.record_batch({"v": [0.5]}))))
    with refused("Corrupt", "a.arrow"):
        ask(SUM, save(data + b"stray bytes"))


def test_a_stream_needs_no_end_mark(save):
    assert ask(SUM, save(serialize(ONES)[:-8])) == [(100, 100)]


@pytest.mark.parametrize("new", [pa.ipc.new_file, pa.ipc.new_stream])
def test_an_invalid_column_matters_only_if_it_is_used(save, new):
    text = pa.array([b"\xff", b"a"]).view(pa.string())
    path = save(serialize(pa.record_batch({"k": text, "v": [1, 2]}), new=new))
    assert ask("SELECT count(*) FROM t", path) == [(2,)]
    assert ask(SUM, path) == [(2, 3)]
    with refused("Corrupt", "UTF8"):
        ask("SELECT count(k) FROM t", path)


WORDS = ["a", None, "a word of more than twelve bytes", "a"]
NUMBERS = [1, None, 5, 1]


def in_runs(values):
    return pa.RunEndEncodedArray.from_arrays(pa.array([2, 3, 6, 8], pa.int16()), values)


ENCODED = {
    "runs of views": (WORDS, in_runs(pa.array(WORDS, pa.string_view()))),
    "runs of codes": (WORDS, in_runs(pa.array(WORDS).dictionary_encode())),
    "runs of coded views": (WORDS, in_runs(pa.array(WORDS, pa.string_view()).dictionary_encode())),
    "runs of coded numbers": (NUMBERS, in_runs(pa.array(NUMBERS).dictionary_encode())),
    "codes of runs": (WORDS, pa.DictionaryArray.from_arrays(range(8), in_runs(pa.array(WORDS)))),
}


@pytest.mark.parametrize(("values", "column"), ENCODED.values(), ids=ENCODED)
def test_encodings_within_encodings(save, tmp_path, values, column):
    table = pa.table({"k": column, "v": range(8)})[1:7]
    Store(tmp_path / "store").append(table)
    file = save(serialize(*table.to_batches()))
    for source in (table, Table(table), file, tmp_path / "store"):
        got = ask("SELECT k, count(*), sum(v) FROM t GROUP BY k ORDER BY k", source)
        assert got == [(values[0], 2, 7), (values[2], 3, 12), (None, 1, 2)]
