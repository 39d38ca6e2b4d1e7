import { schemaOf } from '../plan/logical.js';
import type { Source } from '../plan/source.js';
import type { TableName } from '../plan/syntax/statement.js';
import type { Place, View } from '../tables/catalog/warehouse.js';
import type { Table } from '../tables/table.js';
import type { Schema } from '../values/types.js';
import type { StatementContext } from './context.js';

export interface TableSubject {
  readonly named: Place;
  readonly schema: Schema;
  /** CSV and JSON have no log, and so none of these. */
  readonly source: Source &
    Partial<Pick<Table, 'version' | 'snapshotId' | 'partitionSpec' | 'properties' | 'declaredSchema' | 'repair'>>;
}

/** The table or view that a DESCRIBE or SHOW is about. */
export type Subject = TableSubject | { readonly named: View; readonly schema: Schema; readonly source?: undefined };

export async function subjectOf(name: TableName, context: StatementContext): Promise<Subject> {
  const { catalog } = context;
  const named = await catalog.resolve(name);
  if (named?.kind === 'view') {
    const columns = schemaOf(await context.analyze({ kind: 'table', name }));
    return { named, schema: columns.map((field, i) => ({ ...field, comment: named.notes?.comments[i] ?? undefined })) };
  }
  const source = named && (await catalog.source(named));
  if (named && source) return { named, source, schema: source.schema };
  throw await catalog.notFound(name);
}

export function isManaged({ id, entry }: Place): boolean {
  return id !== undefined && (entry?.kind !== 'external' || entry.owned === true);
}
