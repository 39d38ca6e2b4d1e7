import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { UnshuffleError, unsupported } from '../../errors/error.js';
import { type Field, sameName } from '../../values/types.js';
import { COMMENT } from '../properties.js';
import type { Alteration, TableDefinition } from '../table.js';
import type { Action, Metadata, Protocol } from './actions.js';
import { applyChange, checkNotDependedOn } from './alteration.js';
import {
  allColumns,
  type Column,
  columnId,
  evolveColumns,
  formatColumns,
  physicalName,
  toDeclaredField,
  withDeclarations,
  withPhysicalNames,
} from './columns.js';
import { isEnabled, mappingOf, withFeatures } from './features.js';
import { checkSettable, MAPPING_MODE, MAX_COLUMN_ID, SORT_BY } from './properties.js';
import type { Snapshot } from './snapshot.js';

/** All that the log says of a table apart from its files. */
export type Shape = Pick<Snapshot, 'protocol' | 'metadata' | 'columns' | 'mapping' | 'domains'>;

const CLUSTERING = 'delta.clustering';
const FIRST_PROTOCOL: Protocol = { minReaderVersion: 1, minWriterVersion: 2 };

/** Each is a path of physical names. Spark writes it as a list, and the protocol's example as one name. */
function clusteringPaths({ domains }: Shape): string[][] {
  const { clusteringColumns = [] } = JSON.parse(domains.get(CLUSTERING)?.configuration ?? '{}');
  return clusteringColumns.map((path: string | string[]) => [path].flat());
}

function clusteringColumns(shape: Shape): string[] {
  return clusteringPaths(shape).flatMap(([first, ...within]) => {
    const column = shape.columns.find((candidate) => physicalName(candidate, shape.mapping) === first);
    return column && within.length === 0 ? column.name : [];
  });
}

/** New files must have statistics for every clustering column, and we keep none for the fields of a struct. */
export function checkClusteringKnown(shape: Shape): void {
  const nested = clusteringPaths(shape).find((path) => path.length > 1);
  if (nested) throw unsupported(`Writing to a Delta table that is clustered by the nested field ${nested.join('.')}`);
}

export function definitionOf(shape: Shape): TableDefinition {
  const { [SORT_BY]: sortedBy = '[]', ...properties } = shape.metadata.configuration;
  const { description } = shape.metadata;
  const sortBy = (JSON.parse(sortedBy) as string[]).map(
    (name) => shape.columns.find((column) => physicalName(column, shape.mapping) === name)?.name,
  );
  return {
    schema: shape.columns.map(toDeclaredField),
    layout: {
      partitionBy: columnsNamed(shape, shape.metadata.partitionColumns).map((column) => column.name),
      // Another writer may have dropped one of the columns.
      sortBy: sortBy.every((name) => name !== undefined) ? sortBy : [],
      clusterBy: clusteringColumns(shape),
    },
    properties: typeof description === 'string' ? { ...properties, [COMMENT]: description } : properties,
  };
}

export function columnsNamed({ columns }: Pick<Shape, 'columns'>, names: readonly string[]): Column[] {
  return names.map((name) => {
    const column = columns.find((candidate) => sameName(candidate.name, name));
    if (column) return column;
    throw new UnshuffleError('UNRESOLVED_COLUMN', `The Delta table has no column \`${name}\`.`);
  });
}

/** Applies the differences between two sets of properties to a third, so that a rival's changes to others survive. */
function changedProperties({ properties }: TableDefinition, { base: before, current, alteration }: Reshaping) {
  const old = before ? definitionOf(before).properties : {};
  const configuration: Record<string, string> = { ...current?.metadata.configuration };
  for (const key of Object.keys(old))
    if (!Object.hasOwn(properties, key) && (alteration || !key.startsWith('delta.'))) delete configuration[key];
  for (const [key, value] of Object.entries(properties)) {
    if (value === old[key] || key === COMMENT) continue;
    checkSettable(key, value);
    configuration[key] = value;
  }
  return configuration;
}

function featuresNeeded(metadata: Metadata, columns: readonly Column[], isMapped: boolean, isClustered: boolean) {
  const needs = {
    columnMapping: isMapped,
    timestampNtz: /"(type|elementType|keyType|valueType)":"timestamp_ntz"/.test(formatColumns(columns)),
    appendOnly: isEnabled(metadata, 'delta.appendOnly'),
    changeDataFeed: isEnabled(metadata, 'delta.enableChangeDataFeed'),
    deletionVectors: isEnabled(metadata, 'delta.enableDeletionVectors'),
    typeWidening: isEnabled(metadata, 'delta.enableTypeWidening'),
    domainMetadata: isClustered,
    clustering: isClustered,
  };
  return Object.entries(needs).flatMap(([feature, isNeeded]) => (isNeeded ? feature : []));
}

export interface Reshaping {
  /** The version that the definition was derived from. */
  readonly base: Shape | undefined;
  /** The version to build on. It differs from `base` at most in its properties and protocol. */
  readonly current: Shape | undefined;
  readonly keepsFiles: boolean;
  /** The result of an earlier attempt, whose new columns already have physical names in files. */
  readonly named: Shape | undefined;
  readonly alteration: Alteration | undefined;
}

/** The columns that the new ones are matched with by name. Where files stay, mapping by name takes their names as physical. */
function columnsToEvolve(
  { current, keepsFiles, alteration }: Reshaping,
  mode: string,
  nextId: () => number,
): readonly Column[] {
  if (!current) return [];
  if (mode === current.mapping) return (alteration?.changes ?? []).reduce(applyChange, current.columns);
  if (alteration && current.mapping === 'none' && (mode === 'name' || !keepsFiles))
    return withPhysicalNames(current.columns, nextId);
  if (!keepsFiles) return alteration ? withPhysicalNames(current.columns, undefined) : [];
  throw unsupported(
    `Changing the column mapping of a Delta table that has rows from ${current.mapping} to ${mode}`,
    'Only none can become name. Write the table again with CREATE OR REPLACE TABLE.',
  );
}

function checkAlterable(current: Shape, configuration: Metadata['configuration'], { changes }: Alteration): void {
  if (configuration[MAX_COLUMN_ID] !== current.metadata.configuration[MAX_COLUMN_ID])
    throw unsupported(`Changing ${MAX_COLUMN_ID}`, 'It keeps a new column from taking the id of an old one.');
  checkNotDependedOn(current, changes);
  if (changes.some(({ kind }) => kind === 'rename' || kind === 'drop')) checkClusteringKnown(current);
}

/** The shape that gives a table this definition. */
export function reshape(definition: TableDefinition, reshaping: Reshaping): Shape {
  const { schema, layout } = definition;
  const { base, current, keepsFiles, named, alteration } = reshaping;
  const configuration = changedProperties(definition, reshaping);
  if (current && alteration) checkAlterable(current, configuration, alteration);
  const remapped = configuration[MAPPING_MODE] !== current?.metadata.configuration[MAPPING_MODE];
  const mode = (remapped ? configuration[MAPPING_MODE] : current?.mapping) ?? 'none';
  const isMapped = mode !== 'none';

  let lastId = Math.max(Number(configuration[MAX_COLUMN_ID] ?? 0), ...allColumns(current?.columns ?? []).map(columnId));
  const nextId = (): number => ++lastId;
  const old = columnsToEvolve(reshaping, mode, nextId);
  const evolved = evolveColumns(old, schema, {
    keepsFiles,
    isAlteration: Boolean(alteration),
    nextId: isMapped ? nextId : undefined,
  });
  const columns = named?.columns ?? evolved.map((column, index) => withDeclarations(column, schema[index] as Field));
  if (isMapped) configuration[MAX_COLUMN_ID] = String(lastId);
  const physicalNames = (names: readonly string[]): string[] =>
    columnsNamed({ columns }, names).map((column) => physicalName(column, isMapped ? 'name' : 'none'));
  if (layout.sortBy.length > 0) configuration[SORT_BY] = JSON.stringify(physicalNames(layout.sortBy));
  else delete configuration[SORT_BY];

  const description = definition.properties[COMMENT];
  const isDescribedAnew = description !== (base && definitionOf(base).properties[COMMENT]);
  const metadata: Metadata = {
    ...(current?.metadata ?? {
      id: randomUUID(),
      format: { provider: 'parquet', options: {} },
      createdTime: Date.now(),
    }),
    ...(isDescribedAnew && { description }),
    schemaString:
      current && isDeepStrictEqual(columns, current.columns) ? current.metadata.schemaString : formatColumns(columns),
    partitionColumns: columnsNamed({ columns }, layout.partitionBy).map((column) => column.name),
    configuration,
  };
  const domains = new Map(current?.domains);
  const reclustered = !isDeepStrictEqual(layout.clusterBy, current ? clusteringColumns(current) : []);
  if (reclustered || (layout.clusterBy.length > 0 && !keepsFiles)) {
    const paths = physicalNames(layout.clusterBy).map((name) => [name]);
    const text = JSON.stringify({ clusteringColumns: paths, domainName: CLUSTERING });
    domains.set(CLUSTERING, { domain: CLUSTERING, configuration: text, removed: false });
  }
  if (domains.has(CLUSTERING) && layout.partitionBy.length > 0) {
    throw unsupported('Partitioning a Delta table that has been clustered', 'Write its rows to a new table.');
  }
  const needed = featuresNeeded(metadata, columns, isMapped, domains.has(CLUSTERING));
  const protocol = withFeatures(current?.protocol ?? FIRST_PROTOCOL, needed);
  return { protocol, metadata, columns, mapping: mappingOf(protocol, metadata), domains };
}

/** The actions that turn one shape into another. Of the domains, only clustering is ours to change. */
export function shapeActions(from: Shape | undefined, to: Shape): Action[] {
  const actions: Action[] = [];
  if (!isDeepStrictEqual(from?.protocol, to.protocol)) actions.push({ protocol: to.protocol });
  if (!isDeepStrictEqual(from?.metadata, to.metadata)) actions.push({ metaData: to.metadata });
  const [before, after] = [from?.domains.get(CLUSTERING), to.domains.get(CLUSTERING)];
  if (before?.configuration !== after?.configuration) {
    actions.push({ domainMetadata: after ?? (before && { ...before, removed: true }) });
  }
  return actions;
}

/** Whether files written for one shape are right for the other. */
export function fitsSameFiles(a: Shape, b: Shape): boolean {
  return isDeepStrictEqual(
    [a.columns, a.mapping, definitionOf(a).layout],
    [b.columns, b.mapping, definitionOf(b).layout],
  );
}
