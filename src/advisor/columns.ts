import type { DuckDBListValue } from '@duckdb/node-api';
import { sumOf } from '../collections/lists.js';
import { toScalar } from '../duckdb/scalars.js';
import type { Sandbox } from '../engines/sandbox.js';
import { rowsIn } from '../physical/estimate.js';
import { MB } from '../text/bytes.js';
import { compareScalars, type Scalar } from '../values/scalars.js';
import { findField, isNested } from '../values/types.js';
import { type Subject, spreadSample } from './subjects.js';

const MAX_BYTES_READ = 2048 * MB;
const MAX_FILES_READ = 256;
const VALUES_KEPT = 8192;
/** A column with more distinct values than this for each row read will show new ones in the files that were not. */
const STILL_GROWING = 0.01;

export interface ColumnFacts {
  readonly distinct: number;
  /** Some of its values, in order. */
  readonly sample: readonly Scalar[];
}

const UNKNOWN: ColumnFacts = { distinct: 1, sample: [] };

/** What samples tell of tables' columns. Each is read once, when it is first studied. */
export class Columns {
  readonly #sandbox: Sandbox;
  readonly #facts = new Map<Subject, Map<string, ColumnFacts>>();

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
  }

  of(subject: Subject, column: string): ColumnFacts {
    return this.#facts.get(subject)?.get(column) ?? UNKNOWN;
  }

  /** Of the columns together, as if they were unrelated. */
  distinct(subject: Subject, columns: readonly string[]): number {
    return Math.min(
      subject.rows,
      columns.reduce((product, name) => product * this.of(subject, name).distinct, 1),
    );
  }

  async study(subject: Subject, wanted: readonly string[]): Promise<void> {
    const { table, files, bytes, rows } = subject;
    const { environment, signal } = this.#sandbox;
    const known = this.#facts.get(subject) ?? new Map<string, ColumnFacts>();
    this.#facts.set(subject, known);
    const isPlain = (name: string): boolean =>
      [findField(table.schema, name)].some((field) => field && !isNested(field.type));
    const columns = [...new Set(wanted)].filter((name) => !known.has(name) && isPlain(name));
    if (columns.length === 0 || rows === 0) return;

    const chosen = spreadSample(files, Math.min(MAX_FILES_READ, (files.length * MAX_BYTES_READ) / bytes));
    const rowsRead = Math.max(
      1,
      sumOf(chosen, (file) => rowsIn(file, table)),
    );
    const read = await table.read(chosen, { columns, signal });
    const items = columns.map((_, i) => `approx_count_distinct(f${i}), list(f${i}) FILTER (WHERE kept)`);
    const sql = `SELECT ${items} FROM (SELECT *, random() < ${VALUES_KEPT / rowsRead} AS kept FROM (${read.sql}))`;
    const [row = []] = await environment.database.query(sql, { signal }).finally(read.release);
    for (const [i, name] of columns.entries()) {
      const seen = Math.max(1, Math.min(rowsRead, Number(row[2 * i])));
      const values = (row[2 * i + 1] as DuckDBListValue | null)?.items ?? [];
      known.set(name, {
        distinct: Math.round(seen > rowsRead * STILL_GROWING ? (seen * rows) / rowsRead : seen),
        sample: values.map(toScalar).sort(compareScalars),
      });
    }
  }
}
