import type { Expr } from '../../plan/expression.js';
import { allOf } from '../../plan/expression-tree.js';
import type { DataFile, Listing, Source } from '../../plan/source.js';
import type { Settings } from '../../settings/settings.js';
import type { ScanFiles } from '../plan.js';
import { exactly, type Knowledge, mayGive } from './bounds.js';
import { pinnedBuckets } from './pinned.js';

function knowledgeOf(file: DataFile, { layout }: Source): Knowledge {
  return ({ name }) => {
    const partition = file.partition[layout.partitionBy.indexOf(name)];
    if (partition !== undefined) return exactly(partition);
    const bounds = file.bounds(name);
    return bounds && file.rows !== undefined && bounds.nulls === file.rows && bounds.min === undefined
      ? { ...bounds, allNull: true }
      : bounds;
  };
}

/** Narrows a listing to the files that may hold a matching row, by bucket and by each file's bounds. */
export function pruneFiles(source: Source, listing: Listing, filters: readonly Expr[], settings: Settings): ScanFiles {
  const bucketed =
    listing.bucketed && source.layout.bucketing !== undefined && settings.value('spark.sql.sources.bucketing.enabled');
  const predicate = allOf(filters);
  const buckets = bucketed ? pinnedBuckets(predicate, source) : undefined;
  const mayMatch = mayGive(predicate);
  const files = listing.files.filter(
    (file) => (!buckets || buckets.has(file.bucket ?? -1)) && mayMatch(knowledgeOf(file, source)),
  );
  return { files, listed: listing.files, bucketed, buckets, filters };
}
