// Arrow's writers (pandas, Polars, Dask) keep their own schema in the footer, as an Arrow IPC message in base64.
import { type DataType, type Schema, Table, Type, tableFromIPC, tableToIPC } from '@uwdata/flechette';

const DURATIONS = ['DURATION_S', 'DURATION_MS', 'DURATION_US', 'DURATION_NS'];

/** One that cannot be decoded says nothing. */
export function decodeArrowSchema(base64: string): Schema {
  try {
    return tableFromIPC(new Uint8Array(Buffer.from(base64, 'base64'))).schema;
  } catch {
    return { fields: [] };
  }
}

export function encodeArrowSchema(schema: Schema): string {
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
