import { UnshuffleError } from '../../errors/error.js';
import { didYouMean } from '../../errors/suggest.js';
import type { ActionOptions } from '../../plan/action.js';
import type { Layout } from '../../plan/layout.js';
import type { Optimize } from '../../plan/syntax/statement.js';
import { invalidOptions, optionValue } from '../../settings/options.js';
import { findField, isNested, type Schema, typeName } from '../../values/types.js';
import { refuseDuplicates } from '../layout/check.js';
import type { PartitionTest } from '../partition-groups.js';
import type { TableEnvironment } from '../table.js';
import type { Clustering, Limits } from './piece.js';

export interface OptimizeRequest
  extends ActionOptions,
    Pick<Optimize, 'full' | 'zOrderBy' | 'layout' | 'options' | 'dryRun'> {
  /** Limits it to some partitions. */
  readonly keep?: PartitionTest | undefined;
}

const MAX_AXES = 16;
/** DuckDB holds about a quarter of `bytesEach` for every file that a statement reads, outside its memory limit. */
const INPUTS = { fewest: 500, most: 20_000, bytesEach: 80_000 };

export function limitsOf(options: OptimizeRequest['options'], { settings, database }: TableEnvironment): Limits {
  const bytes = optionValue(options, 'targetFileSize') ?? settings.value('unshuffle.optimize.targetFileSize');
  const rows = optionValue(options, 'maxRecordsPerFile') ?? settings.value('spark.sql.files.maxRecordsPerFile');
  if (bytes < 1) throw invalidOptions('targetFileSize takes a size above zero, such as 128MB.');
  const affordable = Math.floor(database.memory / database.concurrency / INPUTS.bytesEach);
  return {
    bytes,
    rows: rows > 0 ? rows : Infinity,
    inputs: Math.max(INPUTS.fewest, Math.min(INPUTS.most, affordable)),
  };
}

function clusteringColumn(name: string, schema: Schema, { partitionBy }: Layout): string {
  const field = findField(schema, name);
  if (!field) {
    const hint = didYouMean(
      name,
      schema.map((column) => column.name),
    );
    throw new UnshuffleError('UNRESOLVED_COLUMN', `The table has no column \`${name}\` to cluster by.${hint}`);
  }
  if (partitionBy.includes(field.name)) {
    throw new UnshuffleError(
      'DELTA_ZORDERING_ON_PARTITION_COLUMN',
      `\`${name}\` is a partition column, so each file already has one value of it. Leave it out of ZORDER BY.`,
    );
  }
  if (isNested(field.type)) {
    throw new UnshuffleError(
      'DELTA_CLUSTERING_COLUMNS_DATATYPE_NOT_SUPPORTED',
      `\`${name}\` is ${typeName(field.type)}, for which files keep no min and max. Cluster by a number, string, date or timestamp.`,
    );
  }
  return field.name;
}

/** Undefined if the files are only to be compacted. */
export function clusteringOf(zOrderBy: readonly string[], schema: Schema, layout: Layout): Clustering | undefined {
  if (zOrderBy.length > 0 && layout.clusterBy.length > 0) {
    throw new UnshuffleError(
      'DELTA_CLUSTERING_WITH_ZORDER_BY',
      'The table has CLUSTER BY, which a plain OPTIMIZE follows. Leave out ZORDER BY, or change the columns with ALTER TABLE ... CLUSTER BY.',
    );
  }
  if (zOrderBy.length > 0 && layout.sortBy.length > 0) {
    throw new UnshuffleError(
      'INVALID_LAYOUT',
      `ZORDER BY would break the table's order by ${layout.sortBy.join(', ')}. Drop that order first, or use CLUSTER BY.`,
    );
  }
  const names = zOrderBy.length > 0 ? zOrderBy : layout.clusterBy;
  if (names.length === 0) return undefined;
  refuseDuplicates(names, 'the clustering columns');
  if (names.length > MAX_AXES) {
    throw new UnshuffleError('INVALID_LAYOUT', `Cluster by at most ${MAX_AXES} columns. Two to four work best.`);
  }
  const columns = names.map((name) => clusteringColumn(name, schema, layout));
  return { curve: zOrderBy.length > 0 ? 'zorder' : 'hilbert', columns };
}
