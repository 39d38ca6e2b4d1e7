import { unsupported } from '../../errors/error.js';
import { formatTimestamp } from '../../values/calendar.js';
import type { Scalar } from '../../values/scalars.js';
import { type Field, typeName } from '../../values/types.js';
import { parsePartitionText, partitionText } from '../layout/names.js';
import type { FileTags } from '../table.js';
import { type Add, damaged } from './actions.js';

/** The protocol reads an empty partition value as NULL, so a tag lists the columns where it was in fact empty. */
const EMPTY_VALUES = 'unshuffle.emptyPartitionValues';

const isEmpty = (value: Scalar | undefined): boolean => value === '' || (value instanceof Uint8Array && !value.length);

/** The fields have physical names. A timestamp with no zone is in the session's, as in Spark. */
export function readPartition(add: Add, fields: readonly Field[], timeZone: string): Scalar[] {
  const empty: string[] = JSON.parse(add.tags?.[EMPTY_VALUES] ?? '[]');
  return fields.map(({ name, type }) => {
    const text = (Object.hasOwn(add.partitionValues, name) && add.partitionValues[name]) || null;
    const value = parsePartitionText(text ?? (empty.includes(name) ? '' : null), type, timeZone);
    if (value !== undefined) return value;
    throw damaged(`the log's entry for ${add.path}`, `its partition value '${text}' is no ${typeName(type)}`);
  });
}

function valueText(value: Scalar, { name, type }: Field): string | null {
  if (value === null || isEmpty(value)) return null;
  if (type.kind === 'timestamp') return `${formatTimestamp(value as bigint)}Z`;
  if (type.kind === 'binary')
    throw unsupported(`Partitioning a Delta table by the binary column ${name}`, 'Use hex().');
  return partitionText(value, type, 'UTC');
}

export function writePartition(
  values: readonly Scalar[],
  fields: readonly Field[],
): { partitionValues: Add['partitionValues']; tags: FileTags } {
  const empty = fields.filter((_, depth) => isEmpty(values[depth])).map((field) => field.name);
  return {
    partitionValues: Object.fromEntries(
      fields.map((field, depth) => [field.name, valueText(values[depth] ?? null, field)]),
    ),
    tags: empty.length > 0 ? { [EMPTY_VALUES]: JSON.stringify(empty) } : {},
  };
}
