// Arrow's writers (pandas, Polars, Dask) keep their own schema in the footer, as an Arrow IPC message in base64.
import { type DataType, field, type Schema, Table, Type, tableFromIPC, tableToIPC } from '@uwdata/flechette';
import { arrowType } from '../../values/arrow-types.js';
import { type Field, INT } from '../../values/types.js';
import { withLeafTypes } from './leaves.js';
import { PANDAS_KEY } from './writer-schemas.js';

const DURATIONS = ['DURATION_S', 'DURATION_MS', 'DURATION_US', 'DURATION_NS'];

/** One that cannot be decoded says nothing. */
function decodeArrowSchema(base64: string): Schema {
  try {
    return tableFromIPC(new Uint8Array(Buffer.from(base64, 'base64'))).schema;
  } catch {
    return { fields: [] };
  }
}

/** A schema with each column as the one that `sourceOf` gives for it has it, and otherwise as we store it. */
export function arrowSchemaFor(
  columns: readonly Field[],
  sourceOf: (column: string) => string | undefined,
  pandas?: string,
): string {
  const sources = new Set(columns.flatMap(({ name }) => sourceOf(name) ?? []));
  const decoded = new Map<string | undefined, Schema>(
    [...sources].map((base64) => [base64, decodeArrowSchema(base64)]),
  );
  const fields = columns.map(({ name, type }) => {
    const given = decoded.get(sourceOf(name))?.fields.find((each) => each.name === name);
    const stored = withLeafTypes(type, (leaf) =>
      leaf.kind === 'void' || leaf.kind === 'year_month_interval' ? INT : leaf,
    );
    return field(name, given?.type ?? arrowType(stored, false), true, given?.metadata);
  });
  const schema = { fields, metadata: pandas ? new Map([[PANDAS_KEY, pandas]]) : null };
  return Buffer.from(tableToIPC(new Table(schema, []), { format: 'stream' }) as Uint8Array).toString('base64');
}

function durationsIn(type: DataType): (string | undefined)[] {
  if (type.typeId === Type.Dictionary) return durationsIn(type.dictionary);
  if ('children' in type) return type.children.flatMap((child) => durationsIn(child.type));
  return [type.typeId === Type.Duration ? DURATIONS[type.unit] : undefined];
}

/** For the columns that hold durations, the type of each leaf that is one. */
export function arrowDurations(base64: string): Map<string, (string | undefined)[]> {
  const columns = decodeArrowSchema(base64).fields.map(({ name, type }) => [name, durationsIn(type)] as const);
  return new Map(columns.filter(([, leaves]) => leaves.some(Boolean)));
}
