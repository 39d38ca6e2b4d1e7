import {
  blobValue,
  DuckDBDataChunk,
  DuckDBDateValue,
  DuckDBDecimalValue,
  DuckDBTimestampTZValue,
  DuckDBTimestampValue,
  type DuckDBValue,
  listValue,
  mapValue,
  structValue,
} from '@duckdb/node-api';
import { duckType, quoteText } from '../../duckdb/sql-text.js';
import { operator } from '../../physical/describe.js';
import type { MaterializedRows } from '../../physical/plan.js';
import type { Datum, LocalData } from '../../values/local-data.js';
import type { DataType } from '../../values/types.js';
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

/** Writes the user's rows to a scratch file, where any DuckDB instance can read them. */
export function storeLocalRows({ schema, rows }: LocalData, run: Run): Promise<MaterializedRows> {
  const columns = schema.length > 0 ? schema : [{ name: 'present', type: { kind: 'boolean' } as const }];
  return run.database.withConnection({ signal: run.signal }, async (connection) => {
    await connection.run(`CREATE TEMP TABLE given (${columns.map(({ type }, i) => `f${i} ${duckType(type)}`)})`);
    const appender = await connection.createAppender('given', 'main', 'temp');
    const types = columns.map((_, i) => appender.columnType(i));
    for (let start = 0; start < rows.length; start += ROWS_PER_CHUNK) {
      const batch = rows.slice(start, start + ROWS_PER_CHUNK);
      const chunk = DuckDBDataChunk.create(types, batch.length);
      chunk.setColumns(columns.map(({ type }, i) => batch.map((row) => toDuck(row[i], type))));
      appender.appendDataChunk(chunk);
    }
    appender.closeSync();
    const written = await connection.run(
      `COPY given TO ${quoteText(`${run.folder()}/rows.parquet`)} (FORMAT parquet, RETURN_STATS)`,
    );
    const ran = operator('LocalTableScan', `[${schema.map(({ name }) => name).join(', ')}]`, [], { rows: rows.length });
    return { files: (await written.getRows()).map(materializedFile), ran };
  });
}
