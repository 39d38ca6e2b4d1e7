"""What PyIceberg writes, into the catalog that it shares with Spark. Takes its name, and its properties as JSON."""
import datetime
import decimal
import json
import os
import sys
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg import types as t
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.io.pyarrow import schema_to_pyarrow
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat, ManifestContent, ManifestWriterV2
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table.update.snapshot import _FastAppendFiles
from pyiceberg.table.snapshots import Operation
from pyiceberg.transforms import BucketTransform, DayTransform, IdentityTransform
from pyiceberg.typedef import Record

catalog = SqlCatalog(sys.argv[1], **json.loads(sys.argv[2]))
catalog.create_namespace_if_not_exists("db")


def append(table, *rows):
    schema = table.schema().as_arrow()
    table.append(pa.Table.from_pylist([dict(zip(schema.names, row)) for row in rows], schema))


# Neither Spark nor PyIceberg writes equality deletes, as Flink does. These two classes make PyIceberg commit them.
class DeleteManifest(ManifestWriterV2):
    def content(self):
        return ManifestContent.DELETES

    def _with_partition(self, format_version):
        """PyIceberg declares equality_ids as longs, and Spark takes only ints."""
        text = super()._with_partition(format_version).model_dump_json()
        return Schema.model_validate_json(text.replace('"element-id":136,"element":"long"', '"element-id":136,"element":"int"'))

    @property
    def _meta(self):
        return {**super()._meta, "content": "deletes"}


class AppendDeletes(_FastAppendFiles):
    def new_manifest_writer(self, spec):
        return DeleteManifest(spec, self.schema(), self.new_manifest_output(), self._snapshot_id, self._compression)


def delete_equal(table, names, rows, *partition):
    schema = table.schema().select(*names)
    path = f"{table.location()}/data/{uuid.uuid4()}-deletes.parquet"
    with table.io.new_output(path).create() as output:
        pq.write_table(pa.Table.from_pylist(rows, schema_to_pyarrow(schema)), output)
    file = DataFile.from_args(
        content=DataFileContent.EQUALITY_DELETES, file_path=path, file_format=FileFormat.PARQUET, partition=Record(*partition),
        record_count=len(rows), file_size_in_bytes=len(table.io.new_input(path)),
        equality_ids=[schema.find_field(name).field_id for name in names])
    file.spec_id = table.spec().spec_id
    with table.transaction() as transaction, AppendDeletes(Operation.APPEND, transaction, table.io) as commit:
        commit.append_data_file(file)


upserts = catalog.create_table("db.upserts", Schema(
    t.NestedField(1, "id", t.IntegerType()), t.NestedField(2, "p", t.StringType()), t.NestedField(3, "v", t.StringType()),
    t.NestedField(4, "s", t.StructType(t.NestedField(5, "x", t.IntegerType()), t.NestedField(6, "y", t.IntegerType())))),
    partition_spec=PartitionSpec(PartitionField(2, 1000, IdentityTransform(), "p")))
append(upserts, *[(id, p, f"old {id}", {"x": id, "y": 0}) for id in (1, 2, 3, 4, 5, 6, None) for p in ("a", "b", None)])
delete_equal(upserts, ["id"], [{"id": 1}, {"id": None}], "a")
append(upserts, (1, "a", "new 1", None))
delete_equal(upserts, ["id"], [{"id": 2}], None)
delete_equal(upserts, ["id", "v"], [{"id": 3, "v": "old 3"}, {"id": 4, "v": "other"}], "b")
upserts.update_spec().remove_field("p").commit()
delete_equal(upserts, ["id"], [{"id": 5}])
append(upserts, (5, "b", "new 5", None))
upserts.update_schema().update_column("id", t.LongType()).rename_column("v", "value").commit()

nested = catalog.create_table("db.nested", upserts.schema())
append(nested, *[(id, "a", "b", {"x": id, "y": 0}) for id in (1, 2, None)])
delete_equal(nested, ["s.x"], [{"s": {"x": 2}}])

events = catalog.create_table("db.events", Schema(
    t.NestedField(1, "id", t.LongType(), required=True), t.NestedField(2, "moment", t.TimestamptzType()),
    t.NestedField(3, "token", t.UUIDType()), t.NestedField(4, "code", t.FixedType(2)), t.NestedField(5, "price", t.DecimalType(7, 2)),
    t.NestedField(6, "tags", t.ListType(7, t.StringType(), element_required=False))),
    partition_spec=PartitionSpec(PartitionField(2, 1000, DayTransform(), "day"), PartitionField(1, 1001, BucketTransform(2), "bucket")),
    properties={"write.metadata.metrics.default": "none", "write.avro.compression-codec": "zstd"})
for day in (1, 2, 3):
    moment = datetime.datetime(2026, 3, day, 23, 59, 59, 999999, datetime.timezone.utc)
    append(events, *[(id, moment, uuid.UUID(int=id << 124).bytes, b"\xff\x00", decimal.Decimal(id) / 4, ["x", None]) for id in range(day * 3, day * 3 + 3)])
events.delete("id = 7")

# A file with no field ids, which PyIceberg gives a name mapping.
added = catalog.create_table("db.added", pa.schema([("id", pa.int64()), ("name", pa.string())]), properties={"format-version": "1"})
with added.io.new_output(f"{added.location()}/data/plain.parquet").create() as output:
    pq.write_table(pa.table({"name": ["x", None], "id": [1, 2]}), output)
added.add_files([f"{added.location()}/data/plain.parquet"])
added.update_schema().rename_column("name", "title").commit()

# Neither can give a new column a default, so that is written into the metadata.
if catalog.table_exists("db.defaults"):
    path = catalog.load_table("db.defaults").metadata_location.removeprefix("file:")
    metadata = json.load(open(path))
    fields = metadata["schemas"][0]["fields"]
    fields[1]["type"]["fields"].append({"id": 9, "name": "y", "type": "string", "required": False, "initial-default": "it's"})
    values = {"long": 9007199254740993, "boolean": False, "float": 1.1, "decimal(9, 2)": "-14.20", "date": "2017-11-16", "binary": "00ff",
              "timestamptz": "2017-11-16T22:31:08.123456+00:00", "timestamp": "2017-11-16T22:31:08", "string": ""}
    for id, (kind, value) in enumerate(values.items(), 10):
        fields.append({"id": id, "name": f"c{id}", "type": kind, "required": False, "initial-default": value})
    metadata["last-column-id"] = 20
    with open(path, "w") as output:
        json.dump(metadata, output)
    folder, name = os.path.split(path)
    os.remove(f"{folder}/.{name}.crc")
