// Arrow IPC, to and from pyarrow and Polars.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { valuesOf } from '../support/rows.js';
import { sharedSession } from '../support/session.js';
import { python } from './support/python.js';

const { spark, folder } = await sharedSession();

test("a result is valid to pyarrow, and comes back the same in Polars' encodings", async () => {
  const [ours, theirs] = [join(folder, 'ours'), join(folder, 'theirs')];
  const values = {
    big: 'id * -1844674407370955',
    money: 'CAST(id / 7 AS DECIMAL(30, 9))',
    text: "concat('\uFEFFé', repeat('x', int(id % 30)))",
    bytes: 'binary(string(id))',
    day: "date_add(DATE '1960-01-01', int(id))",
    seen: 'timestamp_micros(id * 100000007)',
    list: 'array(id, NULL)',
    record: "named_struct('b', id % 2 = 0, 'a', id / 3)",
  };
  const frame = spark
    .range(5000)
    .selectExpr(Object.entries(values).map(([name, sql]) => `if(id % 9 = 0, NULL, ${sql}) AS ${name}`));
  writeFileSync(ours, await frame.selectExpr('*', "map('k', big) AS pairs", 'NULL AS nothing').toArrow());
  python(
    `import sys, pyarrow as pa, polars as pl
table = pa.ipc.open_stream(sys.argv[1]).read_all()
table.validate(full=True)
assert table['pairs'][1].as_py() == [('k', -1844674407370955)] and table['nothing'].null_count == 5000
pl.from_arrow(table.drop_columns(['pairs', 'nothing'])).write_ipc(sys.argv[2])`,
    ours,
    theirs,
  );
  expect(await spark.createDataFrame(readFileSync(theirs)).collect()).toEqual(await frame.collect());
});

test("pyarrow's slices, growing dictionaries and small decimals are read, and compression is refused", async () => {
  const [plain, packed] = [join(folder, 'plain'), join(folder, 'packed')];
  python(
    `import sys, decimal, pyarrow as pa
def batch(words):
  return pa.record_batch({
    'word': pa.array(words).dictionary_encode(),
    'money': pa.array([decimal.Decimal('-1.25')] * len(words), pa.decimal32(5, 2)),
    'list': pa.array([[n] for n in range(len(words))], pa.list_view(pa.uint16())),
  }).slice(len(words) - 1)
for path, compression in zip(sys.argv[1:], [None, 'lz4']):
  options = pa.ipc.IpcWriteOptions(emit_dictionary_deltas=True, compression=compression)
  with pa.ipc.new_stream(path, batch(['a']).schema, options=options) as writer:
    for words in [['a'], ['a', 'b'], ['c']]: writer.write_batch(batch(words))`,
    plain,
    packed,
  );
  expect(await valuesOf(spark.createDataFrame(readFileSync(plain)))).toEqual([
    ['a', '-1.25', [0]],
    ['b', '-1.25', [1]],
    ['c', '-1.25', [0]],
  ]);
  await expect(spark.createDataFrame(readFileSync(packed)).count()).rejects.toThrow('no compression');
});
