"""The library never takes its host down, nor keeps it from stopping."""

import fcntl
import os
import signal
import subprocess
import sys
import threading
import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from segfold import Store
from support import ask, refused

SUM = "SELECT sum(v) FROM t"


def run(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


@pytest.fixture
def file(tmp_path):
    table = pa.table({"k": [i % 7 for i in range(100_000)], "v": range(100_000)})
    pq.write_table(table, tmp_path / "a.parquet", row_group_size=10_000)
    return tmp_path / "a.parquet"


SHORT_OF_MEMORY = """
import resource, sys, pyarrow as pa, segfold
pa.allocate_buffer(1)
for step, spare in enumerate([*range(0, 100, 3), 2000]):
    sums = ", ".join(f"sum(v * {i}) FILTER (v <> -{step})" for i in range(1, 9))
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + (spare << 20), -1))
    try:
        result = segfold.sql(f"SELECT {sums} FROM t WHERE k < 7", {"t": sys.argv[1]})[0][0]
    except segfold.Error as error:
        result = error.code
    resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
    print(result)
"""


def test_a_lack_of_memory_is_an_error_and_passes(file):
    printed, right = run(SHORT_OF_MEMORY, file), str(sum(range(100_000)))
    assert (printed[0], printed[-1], set(printed)) == ("Limit", right, {"Limit", right})


NO_THREADS = """
import ctypes, sys, segfold
# No thread can have a stack of this size.
libc, attributes = ctypes.CDLL(None), ctypes.create_string_buffer(256)
libc.pthread_attr_init(attributes)
libc.pthread_attr_setstacksize(attributes, ctypes.c_size_t(1 << 60))
assert libc.pthread_setattr_default_np(attributes) == 0
print(segfold.sql("SELECT sum(v) FROM t", {"t": sys.argv[1]}, threads=4)[0][0])
"""


def test_a_call_goes_on_without_the_threads_that_cannot_start(file):
    assert run(NO_THREADS, file) == [str(sum(range(100_000)))]


DAEMONS = """
import contextlib, fcntl, itertools, os, sys, threading, time, warnings
import pyarrow as pa, segfold
file, store, job = sys.argv[1], segfold.Store(sys.argv[2]), sys.argv[3]
store.append(pa.table({"v": [1]}))
if job == "wait":
    fcntl.flock(os.open(f"{sys.argv[2]}/.work", os.O_RDONLY), fcntl.LOCK_EX)
if job == "warn":
    open(f"{sys.argv[2]}/notes.txt", "w").close()
    warnings.showwarning = lambda *_: time.sleep(0.01)
    warnings.simplefilter("always")

def batches():
    while True:
        time.sleep(0.001)
        yield pa.record_batch({"v": [1]})

def work():
    for i in itertools.count():
        source = {"wait": store, "warn": store, "fail": "nowhere.parquet"}.get(job, file)
        if job == "drain":
            source = pa.RecordBatchReader.from_batches(pa.schema({"v": "int64"}), batches())
        with contextlib.suppress(segfold.Error):
            segfold.sql(f"SELECT sum(v // {1 + i * (job == 'compile')}) FROM t", {"t": source})

for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.4)
print("done")
"""


@pytest.mark.parametrize("job", ["fold", "compile", "wait", "warn", "fail", "drain"])
def test_python_exits_while_daemon_threads_are_in_calls(file, job):
    assert run(DAEMONS, file, file.with_name("store"), job) == ["done"]


SLOW_RESULT = """
import threading, time, pyarrow as pa, segfold._table
started, table = threading.Event(), pa.table({"v": [1]})

class Result:
    def __arrow_c_stream__(self, requested_schema=None):
        started.set()
        time.sleep(0.2)
        print("converted", flush=True)
        return table.__arrow_c_stream__()

threading.Thread(target=segfold._table.to_arrow, args=[Result()], daemon=True).start()
started.wait()
"""


def test_the_exit_waits_while_pyarrow_takes_a_result():
    assert run(SLOW_RESULT) == ["converted"]


def reader(then):
    def batches():
        yield pa.record_batch({"v": [1]})
        then()

    return pa.RecordBatchReader.from_batches(pa.schema({"v": "int64"}), batches())


class Wrapped:
    """Leaves only Arrow's C interface, which turns an exception into a text."""

    def __init__(self, reader):
        self.__arrow_c_stream__ = reader.__arrow_c_stream__


@pytest.mark.parametrize("wrap", [lambda same: same, Wrapped], ids=["reader", "capsule"])
def test_ctrl_c_while_a_stream_is_drained(wrap):
    def interrupt():
        signal.raise_signal(signal.SIGINT)
        time.sleep(60)

    with pytest.raises(KeyboardInterrupt):
        ask(SUM, wrap(reader(interrupt)))
    with refused("Io", "division by zero"):
        ask(SUM, wrap(reader(lambda: 1 / 0)))


@pytest.mark.parametrize("job", ["query", "append", "compact"])
def test_ctrl_c_while_waiting_for_a_lock(tmp_path, job):
    store, table = Store(tmp_path), pa.table({"v": [1]})
    store.append(table)
    jobs = {"query": lambda: ask(SUM, store), "append": lambda: store.append(table)}
    held = os.open(tmp_path / ".work", os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_EX)
    # Without the interruption, the call would go on once this frees the lock.
    release = threading.Timer(20, fcntl.flock, [held, fcntl.LOCK_UN])
    release.start()
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        jobs.get(job, store.compact)()
    assert release.is_alive()
    release.cancel()
    os.close(held)
    assert ask(SUM, store) == [(1,)]
