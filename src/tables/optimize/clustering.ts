import { randomUUID } from 'node:crypto';
import { groupsBy } from '../partition-groups.js';
import type { FileTags } from '../table.js';
import {
  afterRewrites,
  type Clustering,
  filesNeeded,
  groupKey,
  isSmall,
  type Limits,
  type Piece,
  type Rewrite,
  type Rewriter,
  total,
} from './piece.js';

/** Files that were clustered together form a cube. The tags are those of Spark's Delta, so each knows the other's work. */
export function cubeTags({ curve, columns }: Clustering): FileTags {
  return { ZCUBE_ID: randomUUID(), ZCUBE_ZORDER_BY: JSON.stringify(columns), ZCUBE_ZORDER_CURVE: curve };
}

/** The cube of a piece that is already clustered in this way. */
function cubeOf({ tags, rows }: Piece, { curve, columns }: Clustering, limits: Limits): string | undefined {
  const isSame = tags?.ZCUBE_ZORDER_CURVE === curve && tags.ZCUBE_ZORDER_BY === JSON.stringify(columns);
  return isSame && rows <= limits.rows ? tags.ZCUBE_ID : undefined;
}

const hasTooManyFiles = (cube: readonly Piece[], limits: Limits): boolean =>
  filesNeeded(cube, limits) * 2 <= cube.length;

/** The cubes whose files are within a factor of two of the size now asked for. */
function finishedCubes(group: readonly Piece[], clustering: Clustering, limits: Limits): Piece[][] {
  const clustered = group.filter((piece) => cubeOf(piece, clustering, limits));
  return groupsBy(clustered, (piece) => String(cubeOf(piece, clustering, limits))).filter(
    (cube) => !hasTooManyFiles(cube, limits) && filesNeeded(cube, limits) <= cube.length * 2,
  );
}

/** Z-ordering redoes a partition whole, unless it is already one cube. */
function pickAll(group: readonly Piece[], cubes: readonly Piece[][]): readonly Piece[] {
  return cubes[0]?.length === group.length ? [] : group;
}

/**
 * Liquid clustering takes the new files, and with them each older cube that is no larger than what it has taken so far.
 * So a row is rewritten only when its cube at least doubles, and a table has logarithmically many cubes.
 */
function pickNew(group: readonly Piece[], cubes: readonly Piece[][], limits: Limits): readonly Piece[] {
  const clustered = new Set(cubes.flat());
  let picked = group.filter((piece) => !clustered.has(piece));
  if (picked.length === 0) return picked;
  for (const cube of cubes.toSorted((a, b) => total(a, 'rows') - total(b, 'rows'))) {
    const isOneSmallFile = cube.length === 1 && cube.every((piece) => isSmall(piece, limits));
    if (isOneSmallFile || total(cube, 'rows') <= total(picked, 'rows')) picked = picked.concat(cube);
  }
  return picked;
}

/** Clusters each partition and bucket. With `full`, what was clustered before counts for nothing. */
export async function cluster(
  pieces: readonly Piece[],
  { clustering, limits, full }: { clustering: Clustering; limits: Limits; full: boolean },
  rewriter: Rewriter,
): Promise<readonly Piece[]> {
  const rewriteOf = ([first, ...rest]: readonly Piece[]): Rewrite[] =>
    first ? [{ inputs: [first, ...rest], outputs: filesNeeded([first, ...rest], limits), clustering }] : [];
  let rewrites = groupsBy(pieces, groupKey).flatMap((group) => {
    const cubes = full ? [] : finishedCubes(group, clustering, limits);
    return rewriteOf((clustering.curve === 'hilbert' ? pickNew : pickAll)(group, cubes, limits));
  });
  let result = pieces;
  while (rewrites.length > 0) {
    const made = await rewriter.rewrite(rewrites);
    result = afterRewrites(result, rewrites, made);
    // Tiny files overstate the size of their rows, and then too many files were made of them.
    rewrites = made.filter((cube) => hasTooManyFiles(cube, limits)).flatMap(rewriteOf);
  }
  return result;
}
