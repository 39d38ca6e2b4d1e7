import {
  blobValue,
  DuckDBDateValue,
  DuckDBDecimalValue,
  DuckDBTimestampTZValue,
  DuckDBTimestampValue,
  type DuckDBValue,
  listValue,
  mapValue,
  structValue,
} from '@duckdb/node-api';
import { dictionaryLimit } from '../../duckdb/dictionaries.js';
import { duckType, quoteText } from '../../duckdb/sql-text.js';
import { operator } from '../../physical/describe.js';
import type { MaterializedFile, MaterializedRows } from '../../physical/plan.js';
import type { Datum, LocalData } from '../../values/local-data.js';
import type { DataType, Schema } from '../../values/types.js';
import type { Run } from '../run.js';
import { materializedFile } from './store.js';

const ROWS_PER_CHUNK = 2048;

function toDuck(datum: Datum | undefined, type: DataType): DuckDBValue {
  if (datum === null || datum === undefined) return null;
  const items = datum as readonly Datum[];
  switch (type.kind) {
    case 'array':
      return listValue(items.map((item) => toDuck(item, type.element)));
    case 'map':
      return mapValue(
        (items as readonly Datum[][]).map(([key, value]) => ({
          key: toDuck(key, type.key),
          value: toDuck(value, type.value),
        })),
      );
    case 'struct':
      return structValue(Object.fromEntries(type.fields.map((field, i) => [field.name, toDuck(items[i], field.type)])));
    case 'decimal':
      return new DuckDBDecimalValue(datum as bigint, type.precision, type.scale);
    case 'date':
      return new DuckDBDateValue(datum as number);
    case 'timestamp':
      return new DuckDBTimestampTZValue(datum as bigint);
    case 'timestamp_ntz':
      return new DuckDBTimestampValue(datum as bigint);
    case 'binary':
      return blobValue(datum as Uint8Array);
    default:
      return datum as DuckDBValue;
  }
}

function* inChunks(rows: LocalData['rows'], columns: Schema): Generator<DuckDBValue[][]> {
  for (let start = 0; start < rows.length; start += ROWS_PER_CHUNK) {
    const batch = rows.slice(start, start + ROWS_PER_CHUNK);
    yield columns.map(({ type }, i) => batch.map((row) => toDuck(row[i], type)));
  }
}

/** Writes the user's rows to a scratch file, where any DuckDB instance can read them. */
export async function writeLocalRows(
  { schema, rows }: LocalData,
  path: string,
  { database, signal }: Pick<Run, 'database' | 'signal'>,
): Promise<MaterializedFile[]> {
  const columns = schema.length > 0 ? schema : [{ name: 'present', type: { kind: 'boolean' } as const }];
  const given = { types: columns.map(({ type }) => duckType(type)), chunks: inChunks(rows, columns) };
  const format = `FORMAT parquet, ${dictionaryLimit(columns, database)}, RETURN_STATS`;
  const written = await database.query(`COPY given TO ${quoteText(path)} (${format})`, { given, signal });
  return written.map(materializedFile);
}

export async function storeLocalRows(data: LocalData, run: Run): Promise<MaterializedRows> {
  const { schema, rows } = data;
  const files = await writeLocalRows(data, `${run.folder()}/rows.parquet`, run);
  const ran = operator('LocalTableScan', `[${schema.map(({ name }) => name).join(', ')}]`, [], { rows: rows.length });
  return { files, ran };
}
