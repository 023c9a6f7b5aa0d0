import itertools
import pathlib
import queue
import threading

import tuskless as tl


def test_a_thread_may_read_ahead():
    def read_ahead(records):
        waiting = queue.Queue(5000)
        threading.Thread(target=lambda: [*map(waiting.put, records), waiting.put(None)], daemon=True).start()
        return iter(waiting.get, None)

    lines = [f"{i:0100}" for i in range(100_000)]
    pathlib.Path("in").write_text("\n".join(lines))
    ahead = tl.read("in").map_partitions(read_ahead)
    assert ahead.collect() == lines

    def firsts(dataset):
        return dataset.map_partitions(lambda records: itertools.islice(records, 2)).collect(threads=1)

    assert firsts(ahead) == firsts(tl.read("in"))
