import { type Table, tableFromIPC } from '@uwdata/flechette';
import { localRows } from '../../execution/results.js';
import type { RowStream } from '../../plan/row-stream.js';
import { EXACT_VALUES } from '../../values/arrow-types.js';
import { batchIsFull, type Datum, weightOf } from '../../values/local-data.js';
import { invalidArgument } from '../arguments.js';
import { declaredSchema, RowConverter, type SchemaInput } from '../values/local-data.js';
import { toObjects } from '../values/objects.js';
import { type ArrowColumn, arrowColumn, invalidArrow, type Vector } from './columns.js';

function decode(bytes: Uint8Array): Table {
  let table: Table;
  try {
    table = tableFromIPC(bytes, EXACT_VALUES);
  } catch (error) {
    const { message } = error as Error;
    const isCompressed = /compression codec/i.test(message);
    throw invalidArrow(isCompressed ? 'they are compressed. Write them with no compression.' : message, error);
  }
  if (table.schema.fields.length === 0) throw invalidArrow('they hold no columns.');
  return table;
}

function* batchesOf(table: Table, columns: readonly ArrowColumn[]): Generator<Datum[][]> {
  let [rows, weight]: [Datum[][], number] = [[], 0];
  for (const [index, { length }] of (table.children[0]?.data ?? []).entries()) {
    const readers = columns.map((column, i) => column.reader(table.children[i]?.data[index] as Vector));
    for (let row = 0; row < length; row += 1) {
      const cells = readers.map((read) => read(row));
      rows.push(cells);
      weight += weightOf(cells);
      if (!batchIsFull(weight)) continue;
      yield rows;
      [rows, weight] = [[], 0];
    }
  }
  if (rows.length > 0) yield rows;
}

/** The rows of an Arrow IPC stream or file. Names alone rename its columns, and a schema takes them by name, as it does objects. */
export function readArrow(bytes: Uint8Array, given: SchemaInput | undefined, timeZone: string): RowStream {
  const table = decode(bytes);
  const { fields } = table.schema;
  const declared = declaredSchema(given);
  const names = given && !declared ? (given as readonly string[]) : fields.map(({ name }) => name);
  if (names.length !== fields.length)
    throw invalidArgument(`${names.length} names were given for ${fields.length} Arrow columns.`);
  const columns = fields.map(({ name, type }) => arrowColumn(type, name));
  const own = columns.map(({ type }, i) => ({ name: names[i] as string, type }));
  return {
    schema: async () => declared ?? own,
    async *batches() {
      const converter = new RowConverter(timeZone);
      for (const rows of batchesOf(table, columns))
        yield declared ? converter.rows(toObjects(localRows({ schema: own, rows })), declared) : rows;
    },
  };
}
