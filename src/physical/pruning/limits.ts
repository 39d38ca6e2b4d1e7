import type { DataFile } from '../../plan/source.js';
import { isLocal } from '../../storage/index.js';
import type { FileScan, Physical } from '../plan.js';

const beneathProjections = (plan: Physical): Physical =>
  plan.kind === 'project' ? beneathProjections(plan.input) : plan;

/** How many of a remote scan's first rows a LIMIT among these operators needs. A filter or an order could need any row. */
export function rowsNeeded(nodes: readonly Physical[], scan: FileScan): number | undefined {
  if (isLocal(scan.origin.source.location)) return undefined;
  const limit = nodes.find((node) => node.kind === 'limit' && beneathProjections(node.input) === scan);
  if (limit?.kind !== 'limit' || limit.keys.length > 0 || limit.count === undefined) return undefined;
  return nodes.filter((node) => node === scan).length === 1 ? limit.count + limit.offset : undefined;
}

/** The first files, as far as they are known to hold this many rows. */
export function filesHolding(rows: number | undefined, files: readonly DataFile[]): readonly DataFile[] {
  let held = 0;
  for (const [index, file] of files.entries()) {
    held += file.rows ?? 0;
    if (rows !== undefined && held >= rows) return files.slice(0, index + 1);
  }
  return files;
}
