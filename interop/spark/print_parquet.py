"""Writes the schema and rows of a Parquet folder, as Spark reads them, to a file."""

import sys
from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql.functions import struct, to_json

folder, report = sys.argv[1:]
table = SparkSession.builder.getOrCreate().read.parquet(folder)
micros = "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"
options = {"timestampFormat": micros + "XXX", "timestampNTZFormat": micros}
rows = [text for (text,) in table.select(to_json(struct("*"), options)).collect()]
Path(report).write_text("\n".join([table.schema.simpleString(), *rows]), "utf-8")
