import { findField, structOf, typeName } from '../../values/types.js';
import { fingerprint } from '../files/index.js';
import type { TableDefinition } from '../table.js';

export function schemaFingerprint({ schema }: Pick<TableDefinition, 'schema'>): string {
  return fingerprint(typeName(structOf(schema)));
}

function typed(names: readonly string[], { schema }: TableDefinition): string[][] {
  return names.map((name) => [name.toLowerCase(), typeName(findField(schema, name)?.type ?? { kind: 'void' })]);
}

/** Covers all that a file's bucket and order depend on. Undefined for a layout that has neither. */
export function layoutFingerprint(definition: TableDefinition): string | undefined {
  const { bucketing, sortBy } = definition.layout;
  if (!bucketing && sortBy.length === 0) return undefined;
  return fingerprint(
    JSON.stringify([bucketing?.count, typed(bucketing?.columns ?? [], definition), typed(sortBy, definition)]),
  );
}

export function samePartitioning(a: TableDefinition, b: TableDefinition): boolean {
  return JSON.stringify(typed(a.layout.partitionBy, a)) === JSON.stringify(typed(b.layout.partitionBy, b));
}

const declarations = ({ schema }: TableDefinition): string =>
  JSON.stringify(schema.map(({ notNull, maxLength, comment }) => [notNull, maxLength, comment]));

/** Whether files written for one suit the other. */
export function sameShape(a: TableDefinition, b: TableDefinition): boolean {
  return (
    schemaFingerprint(a) === schemaFingerprint(b) &&
    layoutFingerprint(a) === layoutFingerprint(b) &&
    declarations(a) === declarations(b) &&
    samePartitioning(a, b) &&
    String(a.layout.clusterBy) === String(b.layout.clusterBy)
  );
}
