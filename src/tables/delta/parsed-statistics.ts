// A checkpoint may hold a file's statistics only as a struct, `stats_parsed`. They are turned into the JSON that commits hold.

import { DuckDBStructValue, type DuckDBValue } from '@duckdb/node-api';
import { rowsOf } from '../../duckdb/chunk.js';
import type { Database } from '../../duckdb/database.js';
import { toScalar } from '../../duckdb/scalars.js';
import { quotePath } from '../../duckdb/sql-text.js';
import type { Schema } from '../../values/types.js';
import { boundJson } from './statistics.js';

type Json = string | undefined;

function objectJson(value: DuckDBValue, member: (value: DuckDBValue, name: string) => Json): Json {
  if (!(value instanceof DuckDBStructValue)) return undefined;
  const members = Object.entries(value.entries).flatMap(([name, inner]) => {
    const json = inner === null ? undefined : member(inner, name);
    return json === undefined ? [] : `${JSON.stringify(name)}:${json}`;
  });
  return `{${members.join(',')}}`;
}

const countsJson = (value: DuckDBValue): Json => objectJson(value, countsJson) ?? String(value);

function boundsJson(value: DuckDBValue, fields: Schema, side: 'min' | 'max'): Json {
  return objectJson(value, (bound, name) => {
    const type = fields.find((field) => field.name === name)?.type;
    if (type?.kind === 'struct') return boundsJson(bound, type.fields, side);
    // A bound of another type than its column's is from before a widening.
    const scale = typeof bound === 'object' && bound !== null && 'scale' in bound ? bound.scale : undefined;
    const isDate = typeof bound === 'object' && bound !== null && 'days' in bound;
    if (!type || type.kind === 'array' || type.kind === 'map' || isDate !== (type.kind === 'date')) return undefined;
    if (scale !== (type.kind === 'decimal' ? type.scale : undefined)) return undefined;
    return boundJson(toScalar(bound), type, side);
  });
}

/** By the path of each file in one part of a checkpoint. `fields` have physical names. */
export async function readParsedStatistics(
  localPath: string,
  fields: Schema,
  database: Database,
): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  const [[isHeld] = []] = await database.query(
    `SELECT count(*) > 0 FROM parquet_schema(${quotePath(localPath)}) WHERE name = 'stats_parsed'`,
  );
  if (!isHeld) return found;
  const sql = `SELECT "add".path, "add".stats_parsed FROM read_parquet(${quotePath(localPath)}, hive_partitioning = false)
    WHERE "add".stats_parsed IS NOT NULL`;
  for await (const chunk of database.stream(sql)) {
    for (const [path, parsed = null] of rowsOf(chunk)) {
      const json = objectJson(parsed, (value, name) => {
        if (name === 'minValues' || name === 'maxValues')
          return boundsJson(value, fields, name === 'minValues' ? 'min' : 'max');
        return ['numRecords', 'nullCount', 'tightBounds'].includes(name) ? countsJson(value) : undefined;
      });
      if (json) found.set(String(path), json);
    }
  }
  return found;
}
