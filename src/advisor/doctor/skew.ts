import { sumOf } from '../../collections/lists.js';
import type { Settings } from '../../settings/settings.js';
import { formatBytes } from '../../text/bytes.js';

export interface Skew {
  readonly index: number;
  readonly percent: number;
  readonly description: string;
  readonly evidence: Readonly<Record<string, number>>;
}

/** The largest of some sizes, if it stands out by the measure that adaptive execution uses. */
export function findSkew(sizes: readonly number[], settings: Settings): Skew | undefined {
  const sorted = sizes.toSorted((a, b) => a - b);
  const [medianBytes = 0, largestBytes = 0] = [sorted[Math.floor(sorted.length / 2)], sorted.at(-1)];
  const least = Math.max(
    medianBytes * settings.value('spark.sql.adaptive.skewJoin.skewedPartitionFactor'),
    settings.value('spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes'),
  );
  if (largestBytes <= least) return undefined;
  return {
    index: sizes.indexOf(largestBytes),
    percent: Math.round((100 * largestBytes) / sumOf(sizes, (size) => size)),
    description: `holds ${formatBytes(largestBytes)}, against a median of ${formatBytes(medianBytes)}`,
    evidence: { largestBytes, medianBytes },
  };
}
