"""Removes near duplicates, and writes its seconds, without the import, to OUTPUT.seconds.

python near.py rensa|datatrove THREADS INPUT OUTPUT
"""

import os
import subprocess
import sys
import tempfile
import time


def with_rensa(source: str, out: str) -> float:
    """MinHash in Rust, on one thread and in memory. It checks no candidate."""
    import orjson
    import rensa

    start = time.perf_counter()
    index = rensa.RMinHashLSH(0.8, 112, 14)
    with open(out, "wb") as kept, open(source, "rb") as lines:
        for number, line in enumerate(lines):
            words = orjson.loads(line)["text"].lower().split()
            signature = rensa.RMinHash(112, 1)
            signature.update(list(map(" ".join, zip(*(words[i:] for i in range(5))))))
            if not index.query(signature):
                kept.write(line)
            index.insert(number, signature)
        kept.flush()
        os.fsync(kept.fileno())
    return time.perf_counter() - start


def with_datatrove(threads: int, source: str, out: str, work: str) -> float:
    """Its four steps, with their defaults. It needs a file for each thread, which is not timed."""
    from datatrove.executor import LocalPipelineExecutor
    from datatrove.pipeline.dedup import minhash
    from datatrove.pipeline.readers import JsonlReader
    from datatrove.pipeline.writers import JsonlWriter

    shards, signatures, pairs, removed, kept = (
        f"{work}/{name}" for name in ("in", "signatures", "pairs", "removed", "kept")
    )
    os.mkdir(shards)
    subprocess.run(["split", "-n", f"l/{threads}", source, shards + "/"], check=True)
    buckets = minhash.MinhashConfig().num_buckets
    writer = JsonlWriter(kept, compression=None)
    steps = [
        (threads, [JsonlReader(shards), minhash.MinhashDedupSignature(signatures)]),
        (buckets, [minhash.MinhashDedupBuckets(signatures, pairs)]),
        (1, [minhash.MinhashDedupCluster(pairs, removed)]),
        (threads, [JsonlReader(shards), minhash.MinhashDedupFilter(removed), writer]),
    ]
    start = time.perf_counter()
    for number, (tasks, pipeline) in enumerate(steps):
        LocalPipelineExecutor(
            pipeline, tasks=tasks, workers=threads, logging_dir=f"{work}/logs{number}"
        ).run()
    seconds = time.perf_counter() - start
    with open(out, "wb") as joined:
        subprocess.run(
            ["cat", *sorted(os.listdir(kept))], cwd=kept, stdout=joined, check=True
        )
    return seconds


def main(tool: str, threads: str, source: str, out: str) -> None:
    if tool == "rensa":
        seconds = with_rensa(source, out)
    else:
        with tempfile.TemporaryDirectory() as work:
            seconds = with_datatrove(int(threads), source, out, work)
    with open(out + ".seconds", "w") as file:
        file.write(f"{seconds:.6f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
