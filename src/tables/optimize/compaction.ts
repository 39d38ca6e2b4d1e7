import { groupsBy } from '../partition-groups.js';
import {
  afterRewrites,
  filesNeeded,
  groupKey,
  isSmall,
  isWasteful,
  type Limits,
  type Piece,
  type Rewrite,
  type Rewriter,
} from './piece.js';

/** Keeps a statement, and what DuckDB holds for each of its files, small. */
const FILES_PER_STATEMENT = 2000;

/** Fills one bin after another, so that neighbours stay neighbours and their ranges of values stay narrow. */
export function packInOrder(pieces: readonly Piece[], limits: Limits): [Piece, ...Piece[]][] {
  const bins: [Piece, ...Piece[]][] = [];
  let [bytes, rows] = [0, 0];
  for (const piece of pieces) {
    const bin = bins.at(-1);
    bytes += piece.bytes;
    rows += piece.rows;
    if (bin && bin.length < FILES_PER_STATEMENT && bytes <= limits.bytes && rows <= limits.rows) bin.push(piece);
    else {
      bins.push([piece]);
      ({ bytes, rows } = piece);
    }
  }
  return bins;
}

function planRound(group: readonly Piece[], limits: Limits, isFlawed: (piece: Piece) => boolean): Rewrite[] {
  const small = group.filter((piece) => isSmall(piece, limits));
  const large = group.filter((piece) => !isSmall(piece, limits)).map((piece) => [piece] as const);
  return [...packInOrder(small, limits), ...large]
    .filter((inputs) => inputs.length > 1 || inputs[0].rows > limits.rows || isFlawed(inputs[0]))
    .map((inputs) => ({ inputs, outputs: filesNeeded(inputs, limits) }));
}

/**
 * Merges small files until each partition and bucket has at most one. Tiny files are mostly footer, so what they merge into
 * may be small again; going round until nothing is left to do is what makes a second OPTIMIZE change nothing.
 */
export async function compact(
  pieces: readonly Piece[],
  limits: Limits,
  sorts: boolean,
  rewriter: Rewriter,
): Promise<readonly Piece[]> {
  const isFlawed = (piece: Piece): boolean => isWasteful(piece) || (sorts && !piece.sorted);
  const rewrites = groupsBy(pieces, groupKey).flatMap((group) => planRound(group, limits, isFlawed));
  if (rewrites.length === 0) return pieces;
  return compact(afterRewrites(pieces, rewrites, await rewriter.rewrite(rewrites)), limits, sorts, rewriter);
}
