import { UnshuffleError, unsupported } from '../../errors/error.js';
import { didYouMean } from '../../errors/suggest.js';
import type { Layout } from '../../plan/layout.js';
import type { Settings } from '../../settings/settings.js';
import { type DataType, type Field, findField, isNested, type Schema, sameName, typeName } from '../../values/types.js';
import { tableFormat } from '../formats.js';

function typesWithin(type: DataType): DataType[] {
  if (!isNested(type)) return [type];
  const inner =
    type.kind === 'array'
      ? [type.element]
      : type.kind === 'map'
        ? [type.key, type.value]
        : type.fields.map((f) => f.type);
  return [type, ...inner.flatMap(typesWithin)];
}

export function refuseDuplicates(names: readonly string[], where: string, code = 'COLUMN_ALREADY_EXISTS'): void {
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name.toLowerCase())) {
      throw new UnshuffleError(code, `\`${name}\` appears twice in ${where}. Rename or drop one.`);
    }
    seen.add(name.toLowerCase());
  }
}

function checkNames(fields: Schema, where: string): void {
  const names = fields.map(({ name }) => name);
  if (names.length === 0) {
    throw new UnshuffleError(
      'EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE',
      `Parquet needs at least one field in ${where}.`,
    );
  }
  if (names.some((name) => name === '' || name.includes('\0'))) {
    throw new UnshuffleError('INVALID_COLUMN_NAME_AS_PATH', `A name in ${where} is empty or holds a NUL. Rename it.`);
  }
  refuseDuplicates(names, where);
}

/** Refuses columns that Spark could not write or read back. */
export function checkSchema(schema: Schema): void {
  checkNames(schema, "the table's columns");
  for (const { name, type } of schema) {
    for (const inner of typesWithin(type)) {
      if (inner.kind === 'struct') checkNames(inner.fields, `the struct \`${name}\``);
    }
  }
}

function fieldsOf(names: readonly string[], role: string, schema: Schema): Field[] {
  refuseDuplicates(names, `the ${role} columns`);
  return names.map((name) => {
    const field = findField(schema, name);
    if (field) return field;
    const hint = didYouMean(
      name,
      schema.map((column) => column.name),
    );
    throw new UnshuffleError(
      'COLUMN_NOT_DEFINED_IN_TABLE',
      `The ${role} column \`${name}\` is not in the table.${hint}`,
    );
  });
}

function checkPartitionColumn({ name, type }: Field): void {
  if (isNested(type) || type.kind === 'void' || type.kind.endsWith('interval')) {
    throw new UnshuffleError(
      'INVALID_PARTITION_COLUMN_DATA_TYPE',
      `\`${name}\` is ${typeName(type)}, which cannot name a folder. Partition by a number, string, date or timestamp.`,
    );
  }
  if (name.startsWith('.')) {
    throw new UnshuffleError('INVALID_LAYOUT', `Folders named after \`${name}\` would be hidden. Rename the column.`);
  }
}

function checkKeyColumn({ name, type }: Field, partitionBy: readonly string[], role: string): void {
  if (typesWithin(type).some(({ kind }) => kind === 'map')) {
    throw new UnshuffleError(
      'INVALID_BUCKET_COLUMN_DATA_TYPE',
      `\`${name}\` is ${typeName(type)}, and maps have no hash or order. Choose another ${role} column.`,
    );
  }
  if (partitionBy.some((column) => sameName(column, name))) {
    throw new UnshuffleError(
      'INVALID_LAYOUT',
      `\`${name}\` cannot be both a partition column and a ${role} column: it has one value in each folder. Keep one of the two.`,
    );
  }
}

function checkBucketCount(count: number, settings: Settings): void {
  const most = settings.value('spark.sql.sources.bucketing.maxBuckets');
  if (Number.isInteger(count) && count >= 1 && count <= most) return;
  throw new UnshuffleError(
    'INVALID_BUCKET_COUNT',
    `A table cannot have ${count} buckets. Choose a whole number from 1 to ${most} (spark.sql.sources.bucketing.maxBuckets).`,
  );
}

/** Checks that a layout suits a schema, and gives it with its columns spelt as the schema spells them. */
export function checkLayout(layout: Layout, schema: Schema, format: string, settings: Settings): Layout {
  const { bucketing } = layout;
  const { hasBuckets, title } = tableFormat(format);
  if (bucketing && !hasBuckets) {
    throw unsupported(
      `Bucketing a ${title} table`,
      'Use clusterBy (CLUSTER BY), or write Parquet to keep the buckets.',
    );
  }
  if (bucketing) checkBucketCount(bucketing.count, settings);
  if (bucketing?.columns.length === 0) throw new UnshuffleError('INVALID_LAYOUT', 'Name a column to bucket by.');
  if (layout.clusterBy.length > 0 && (bucketing || layout.partitionBy.length > 0 || layout.sortBy.length > 0)) {
    throw new UnshuffleError(
      `SPECIFY_CLUSTER_BY_WITH_${layout.partitionBy.length > 0 ? 'PARTITIONED_BY' : 'BUCKETING'}_IS_NOT_ALLOWED`,
      'Clustering takes the place of partitioning, bucketing and sorting. Give either clusterBy or those.',
    );
  }
  const partitions = fieldsOf(layout.partitionBy, 'partition', schema);
  partitions.forEach(checkPartitionColumn);
  if (partitions.length > 0 && partitions.length === schema.length) {
    throw new UnshuffleError(
      'ALL_PARTITION_COLUMNS_NOT_ALLOWED',
      'Every column is a partition column, which leaves nothing for the files. Partition by fewer.',
    );
  }
  const keys = (names: readonly string[], role: string): string[] =>
    fieldsOf(names, role, schema).map((field) => {
      checkKeyColumn(field, layout.partitionBy, role);
      return field.name;
    });
  return {
    partitionBy: partitions.map(({ name }) => name),
    ...(bucketing && { bucketing: { columns: keys(bucketing.columns, 'bucket'), count: bucketing.count } }),
    sortBy: keys(layout.sortBy, 'sort'),
    clusterBy: keys(layout.clusterBy, 'clustering'),
  };
}
