import { toScalar } from '../../duckdb/scalars.js';
import { duckType, scalarSql } from '../../duckdb/sql-text.js';
import { bucketOf } from '../../hashing/index.js';
import type { Join, Physical, ScanFiles } from '../../physical/plan.js';
import {
  beneathMovement,
  KEYS_PER_BUCKET,
  type RuntimeFilter,
  runtimeFilters,
} from '../../physical/runtime-filters.js';
import { WHOLE } from '../../physical/stages/graph.js';
import { attributesOf } from '../../plan/expression-tree.js';
import type { Scalar } from '../../values/scalars.js';
import { findField } from '../../values/types.js';
import { unlessItFails } from '../listing.js';
import type { Run } from '../run.js';
import { queryOver } from './probes.js';
import { columnName, plainSql } from './sql.js';

/** A side with more distinct keys than this is no use for pruning. */
const MAX_KEYS = 100_000;

/** A value by which a Set can find it. */
const identity = (value: Scalar | undefined): unknown =>
  value instanceof Uint8Array ? Buffer.from(value).toString('hex') : value;

/** Works the key out for each partition. If that fails, all are kept, for the query itself to meet or filter out the fault. */
async function narrowByComputed(
  files: ScanFiles,
  filter: RuntimeFilter,
  source: Physical,
  run: Run,
): Promise<ScanFiles> {
  const {
    computed,
    keys: [key],
    scan,
  } = filter;
  const [column] = computed ? attributesOf(computed) : [];
  if (!computed || !column || !key) return files;
  const depth = scan.origin.source.layout.partitionBy.indexOf(column.name);
  const rows = files.files.map((file, i) => `(${i}, ${scalarSql(file.partition[depth] ?? null, column.type)})`);
  const unmatched = (sql: string): string =>
    `SELECT i FROM (VALUES ${rows}) v(i, ${columnName(column)}) ANTI JOIN (SELECT ${plainSql(key, run)} AS k FROM (${sql})) ON ${plainSql(computed, run)} = k`;
  const found = await unlessItFails(queryOver(source, WHOLE, run, unmatched), run);
  if (!found) return files;
  const skipped = new Set(found.flat());
  return {
    ...files,
    prunedBy: [...(files.prunedBy ?? []), filter],
    files: files.files.filter((_, i) => !skipped.has(i)),
  };
}

async function narrow(files: ScanFiles, filter: RuntimeFilter, source: Physical, run: Run): Promise<ScanFiles> {
  const { layout, schema } = filter.scan.origin.source;
  const keys = filter.keys.map((key, i) => {
    const type = findField(schema, filter.columns[i] ?? '')?.type ?? key.type;
    // A key that the column's type cannot hold matches nothing in it.
    return { sql: `k${i}`, type, value: `try_cast(${plainSql(key, run)} AS ${duckType(type)}) AS k${i}` };
  });
  const count = layout.bucketing?.count ?? 1;
  const maxKeys = filter.prunes === 'partitions' ? MAX_KEYS : Math.min(MAX_KEYS, count * KEYS_PER_BUCKET);
  const distinct = (sql: string): string =>
    `SELECT DISTINCT * FROM (SELECT ${keys.map((key) => key.value)} FROM (${sql})) WHERE ${keys.map((key) => `${key.sql} IS NOT NULL`).join(' AND ')} LIMIT ${maxKeys}`;
  const rows = (await queryOver(source, WHOLE, run, distinct)).map((row) => row.map(toScalar));
  if (rows.length === maxKeys) return files;
  const prunedBy = [...(files.prunedBy ?? []), filter];
  if (filter.prunes === 'buckets') {
    const types = keys.map((key) => key.type);
    const held = rows.map((row) => bucketOf(row, types, count));
    const buckets = new Set(held.filter((bucket) => files.buckets?.has(bucket) ?? true));
    return { ...files, prunedBy, buckets, files: files.files.filter((file) => buckets.has(file.bucket ?? -1)) };
  }
  const wanted = new Set(rows.map(([value]) => identity(value)));
  const depth = layout.partitionBy.indexOf(filter.columns[0] ?? '');
  return { ...files, prunedBy, files: files.files.filter((file) => wanted.has(identity(file.partition[depth]))) };
}

/** Asks one side of a join for its keys, and drops from the other side's scans the partitions and buckets that hold none. */
export async function pruneByKeys(join: Join, run: Run): Promise<void> {
  for (const filter of runtimeFilters(join, run.settings)) {
    const files = run.filesOf(filter.scan.origin);
    const source = beneathMovement(join[filter.from]);
    const prune = filter.computed ? narrowByComputed : narrow;
    const narrowed = files.files.length > 0 ? await prune(files, filter, source, run) : files;
    if (narrowed === files) continue;
    run.scans.set(filter.scan.origin, narrowed);
    run.pruned.push(filter.scan.origin);
  }
}
