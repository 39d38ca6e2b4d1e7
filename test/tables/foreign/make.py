"""Writes arrow.tar.gz. Run it from this folder with pyarrow and pandas installed."""
import datetime as dt
import os
import tarfile
import tempfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

root = tempfile.mkdtemp()


def write(path, table, **options):
    path = os.path.join(root, path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    pq.write_table(pa.table(table), path, **options)


wait = dt.timedelta(seconds=90)
for unit in ["s", "ms", "us", "ns"]:
    duration = pa.duration(unit)
    write(f"nested-durations/{unit}.parquet", {
        "wait": pa.array([wait], duration),
        "laps": pa.array([[wait, None]], pa.list_(duration)),
        "trip": pa.array([{"id": 1, "took": wait}], pa.struct([("id", pa.int64()), ("took", duration)])),
        "stops": pa.array([[("a", wait)]], pa.map_(pa.string(), duration)),
    })
write("fine-duration/a.parquet", {"wait": pa.array([1500], pa.duration("ns"))})
write("no-statistics/a.parquet", {"note": pa.array([None] * 5000, pa.float64())}, write_statistics=False)
write("no-statistics/b.parquet", {"note": ["late"]}, write_statistics=False)
for part in [0, 1]:
    frame = pd.DataFrame({
        "id": pd.array([part], "Int64"),
        "small": pd.array([200], "uint8"),
        "city": pd.Categorical(["Oslo" if part else "Pune"]),
        "at": pd.to_datetime(["2026-03-14 10:30:00"]).astype("datetime64[ns]").tz_localize("Asia/Kolkata"),
        "logged": pd.to_datetime(["2026-03-14 10:30:00.123"]).astype("datetime64[ms]"),
        "opens": [dt.time(9, 30)],
        "wait": pd.to_timedelta([90], unit="s").astype("timedelta64[s]"),
    })
    write(f"rich-types/{part}.parquet", pa.Table.from_pandas(frame))
    write(f"fixed-binary/{part}.parquet", {"id": [part], "hash": pa.array([b"abcd"], pa.binary(4))})
    for name, nanos in [("int96", 0), ("fine-int96", 1)]:
        write(f"{name}/{part}.parquet", {"at": pa.array([10**18 + nanos], pa.timestamp("ns"))},
              use_deprecated_int96_timestamps=True, store_schema=False)

with tarfile.open("arrow.tar.gz", "w:gz") as archive:
    def anonymous(info):
        return info.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)
    for name in sorted(os.listdir(root)):
        archive.add(os.path.join(root, name), name, filter=anonymous)
