"""Answers SQL with real Spark: one JSON string a line on stdin, one JSON answer a line on stdout."""
import datetime
import json
import math
import sys

from pyspark.sql import SparkSession
from pyspark.sql.types import ArrayType, MapType, StructType

builder = SparkSession.builder
for key, setting in json.loads(sys.argv[1]).items():
    builder = builder.config(key, setting)
spark = builder.getOrCreate()
spark.sparkContext.setLogLevel("OFF")


def plain(value, of):
    """The same form as plain() in test/support/rows.ts."""
    if value is None:
        return None
    if isinstance(of, StructType):
        return [plain(item, field.dataType) for item, field in zip(value, of.fields)]
    if isinstance(of, ArrayType):
        return [plain(item, of.elementType) for item in value]
    if isinstance(of, MapType):
        return [[plain(k, of.keyType), plain(v, of.valueType)] for k, v in value.items()]
    name = of.typeName()
    if name == "long":
        return str(value)
    if name == "decimal":
        return f"{value:.{of.scale}f}"
    if name == "binary":
        return value.hex()
    if isinstance(value, datetime.datetime):
        return value.isoformat(timespec="microseconds") + ("Z" if name == "timestamp" else "")
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value if isinstance(value, (bool, int, float, str)) else str(value)


def answer(sql):
    try:
        frame = spark.sql(sql)
        return {
            "columns": frame.columns,
            "types": [field.dataType.simpleString() for field in frame.schema],
            "rows": [plain(row, frame.schema) for row in frame.collect()],
        }
    except Exception as error:
        condition = error.getCondition() if hasattr(error, "getCondition") else None
        return {"error": condition or type(error).__name__, "message": str(error)[:600]}


for line in sys.stdin:
    print("answer " + json.dumps(answer(json.loads(line))), flush=True)
