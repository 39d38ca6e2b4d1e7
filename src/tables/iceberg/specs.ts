// Partition specs and sort orders, bound to the columns of the schema that is read.
import type { ColumnBounds, IcebergBucket, ListingFilter } from '../../plan/source.js';
import { compareScalars, type Scalar } from '../../values/scalars.js';
import type { FieldSummary } from './manifests.js';
import type { PartitionField, SortField } from './metadata.js';
import { type FieldPath, type IcebergField, leafOf } from './schema.js';
import { parseTransform, partitionOf, resultType, sourceRange, type Transform, transformText } from './transforms.js';
import { fromAvro, fromBound } from './values.js';

export interface SpecField {
  readonly transform: Transform;
  readonly sourceId: number | undefined;
  readonly sourceType: string;
  /** Absent if the source is inside a struct, or has been dropped, or the transform tells nothing of it. */
  readonly column: string | undefined;
  readonly text: string;
}

export type Spec = readonly SpecField[];

/** One partition field's values, in a file or in all of a manifest's files. */
export interface FieldValues {
  /** Both are absent if all are NULL. */
  readonly low?: Scalar | undefined;
  readonly high?: Scalar | undefined;
  readonly hasNull: boolean;
}

export function bindSpec(
  fields: readonly PartitionField[],
  columns: readonly IcebergField[],
  paths: ReadonlyMap<number, FieldPath>,
): Spec {
  return fields.map(({ 'source-id': sourceId, transform: written }) => {
    const path = sourceId === undefined ? undefined : paths.get(sourceId);
    const parsed = parseTransform(written);
    const transform: Transform = path || parsed.kind === 'void' ? parsed : { kind: 'unknown' };
    const isOpaque = transform.kind === 'void' || transform.kind === 'unknown';
    const name = path?.map((field) => field.name).join('.') ?? '';
    return {
      transform,
      sourceId,
      sourceType: path ? String(leafOf(path).type) : '',
      column: isOpaque ? undefined : columns.find(({ id }) => id === sourceId)?.name,
      text: isOpaque ? `${written}(${name})` : transformText(transform, name),
    };
  });
}

/** Version 1 drops a field by making it void. */
export const liveFields = (spec: Spec): Spec => spec.filter(({ transform }) => transform.kind !== 'void');

export function partitionValues(spec: Spec, stored: Readonly<Record<string, unknown>>): Scalar[] {
  const values = Object.values(stored);
  return spec.map(({ transform, sourceType }, index) => fromAvro(values[index], resultType(transform, sourceType)));
}

/** Where a spec holds the column's own value, or -1. Nanoseconds would not fit our values. */
export function identityOf(spec: Spec, fieldId: number): number {
  return spec.findIndex(
    ({ transform, sourceId, sourceType }) =>
      transform.kind === 'identity' && sourceId === fieldId && !sourceType.endsWith('_ns'),
  );
}

/** A `uuid` or `time` is read as a STRING but does not hash as one, so its buckets would line up with the wrong ones. */
export function bucketsOf(spec: Spec, values: readonly Scalar[]): IcebergBucket[] {
  return spec.flatMap(({ transform, column, sourceType }, index) =>
    transform.kind === 'bucket' && column !== undefined && sourceType !== 'uuid' && sourceType !== 'time'
      ? { column, count: transform.count, bucket: values[index] as number | null }
      : [],
  );
}

export function valuesInFile(value: Scalar): FieldValues {
  return value === null ? { hasNull: true } : { low: value, high: value, hasNull: false };
}

/** Undefined where the summary leaves the values open. NaN is outside its bounds, and above every number for us. */
export function valuesInManifest(field: SpecField, summary: FieldSummary | undefined): FieldValues | undefined {
  const type = resultType(field.transform, field.sourceType);
  if (!summary || ((type === 'float' || type === 'double') && summary.contains_nan !== false)) return undefined;
  const { lower_bound: lower, upper_bound: upper, contains_null: hasNull } = summary;
  if (!lower && !upper) return hasNull ? { hasNull } : undefined;
  const [low, high] = [fromBound(lower, type), fromBound(upper, type)];
  return low === undefined || high === undefined ? undefined : { low, high, hasNull };
}

export function boundsOf({ transform, sourceType }: SpecField, { low, high, hasNull }: FieldValues): ColumnBounds {
  if (low === undefined || high === undefined) return {};
  return { ...sourceRange(transform, low, high, sourceType), nulls: hasNull ? undefined : 0 };
}

/** Whether rows with these values of a spec's fields may pass a filter. */
export function mayMatch(spec: Spec, values: readonly (FieldValues | undefined)[], filter: ListingFilter): boolean {
  return spec.every((field, index) => {
    const known = values[index];
    if (field.column === undefined || !known) return true;
    const { low, high = null, hasNull } = known;
    const bounds = low === undefined ? { allNull: true } : boundsOf(field, known);
    const isAmong = (value: Scalar): boolean => {
      if (value === null || low === undefined) return value === null && hasNull;
      const partition = partitionOf(field.transform, value, field.sourceType);
      return partition === undefined || (compareScalars(low, partition) <= 0 && compareScalars(partition, high) <= 0);
    };
    return filter.mayMatch(field.column, bounds) && (filter.pinned(field.column)?.some(isAmong) ?? true);
  });
}

/** The columns by which an order sorts the rows of one file, as far as it is ascending with NULLs first. */
export function sortColumns(order: readonly SortField[], spec: Spec, columns: readonly IcebergField[]): string[] {
  const isConstant = ({ 'source-id': id, transform }: SortField): boolean =>
    spec.some(
      (field) =>
        field.sourceId === id &&
        field.transform.kind !== 'unknown' &&
        JSON.stringify(field.transform) === JSON.stringify(parseTransform(transform)),
    );
  const names: string[] = [];
  for (const field of order.filter((each) => !isConstant(each))) {
    const column = columns.find(({ id }) => id === field['source-id']);
    const isAscending = field.direction === 'asc' && field['null-order'] === 'nulls-first';
    if (!column || column.type === 'uuid' || field.transform !== 'identity' || !isAscending) break;
    names.push(column.name);
  }
  return names;
}
