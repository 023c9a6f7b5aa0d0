"""Runs a stage's command once in each Spark task.

The arguments are a file that describes the stage, and then the command's own.
It must run on Python 3.6, the system's on many Hadoop clusters.
"""

# Popen's process_group needs Python 3.11, which many clusters lack.
# ruff: noqa: PLW1509

import json
import math
import os
import re
import sys
from collections import deque
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT, Popen

from py4j.protocol import Py4JJavaError
from pyspark import SparkConf, SparkContext, SparkFiles

stage = json.loads(Path(sys.argv[1]).read_bytes())
program, args, tasks = stage["Program"], sys.argv[2:], stage["Tasks"]
# These travel in run's closure. As Spark settings they would be saved and shown.
passed = {name: os.environ[name] for name in os.environ if name.startswith("AWS_")}


def run(task: int) -> None:
    # Spark ends a task with SIGKILL to this process alone. That closes the
    # guard's input, and the guard then ends the group that it leads.
    watch = ["sh", "-c", "read _; kill 0"]
    with Popen(watch, stdin=PIPE, preexec_fn=os.setpgrp) as guard:
        child = Popen(
            [os.path.abspath(SparkFiles.get(program)), *args, str(task)],
            env={**os.environ, **passed},
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=STDOUT,
            preexec_fn=lambda: os.setpgid(0, guard.pid),
        )
        last: deque[bytes] = deque(maxlen=12)
        for line in child.stdout or ():
            os.write(2, line)
            last.append(line)
        status = child.wait()
        if status:
            said = b"".join(last).decode(errors="replace")
            raise RuntimeError(f"task {task} ended with status {status}: {said}")


SparkContext.setSystemProperty("spark.app.name", stage["Name"])
# With no cap, a standalone master starts an executor on every core that it has.
conf = SparkConf().setIfMissing("spark.cores.max", str(len(tasks)))
# With no count, YARN and Kubernetes start only two.
if conf.get("spark.dynamicAllocation.enabled", "").strip().lower() != "true":
    executors = math.ceil(len(tasks) / int(conf.get("spark.executor.cores")))
    conf.setIfMissing("spark.executor.instances", str(executors))
# Tasks would wait up to 30 seconds for executors that a full queue cannot give.
conf.setIfMissing("spark.scheduler.minRegisteredResourcesRatio", "0")
try:
    with SparkContext(conf=conf) as spark:
        # Tasks must reach HDFS as the client does, whoever runs the executors.
        user = os.environ.get("HADOOP_USER_NAME") or spark.sparkUser()
        passed["HADOOP_USER_NAME"] = user
        spark.setLogLevel("WARN")
        print(f"\ntuskless application: {spark.applicationId}", flush=True)
        spark.parallelize(tasks, len(tasks)).foreach(run)
except Py4JJavaError as error:
    # The client shows the last lines, so they must hold the cause and no stacks.
    stacks = r"Traceback .*(\n .*)*|\n\tat .*|\s*Driver stacktrace:"
    sys.exit(re.sub(stacks, "", str(error.java_exception.getMessage())))
