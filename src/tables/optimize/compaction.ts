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
  total,
} from './piece.js';

/**
 * Fills one bin after another, so that neighbours stay neighbours and their ranges of values stay narrow.
 * Bins are filled evenly rather than to the brim, so that they take equally long to write.
 */
export function packInOrder(pieces: readonly Piece[], limits: Limits): [Piece, ...Piece[]][] {
  const fullness = (bytes: number, rows: number, count: number): number =>
    Math.max(bytes / limits.bytes, rows / limits.rows, count / limits.inputs);
  const all = fullness(total(pieces, 'bytes'), total(pieces, 'rows'), pieces.length);
  const enough = all / Math.ceil(all);
  const bins: [Piece, ...Piece[]][] = [];
  let [bytes, rows] = [0, 0];
  for (const piece of pieces) {
    const bin = bins.at(-1);
    const hasRoom = bin && fullness(bytes, rows, bin.length) < enough;
    bytes += piece.bytes;
    rows += piece.rows;
    if (hasRoom && fullness(bytes, rows, bin.length + 1) <= 1) bin.push(piece);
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
  mustRewrite: (piece: Piece) => boolean,
  rewriter: Rewriter,
): Promise<readonly Piece[]> {
  const isFlawed = (piece: Piece): boolean => isWasteful(piece) || mustRewrite(piece);
  const rewrites = groupsBy(pieces, groupKey).flatMap((group) => planRound(group, limits, isFlawed));
  if (rewrites.length === 0) return pieces;
  return compact(afterRewrites(pieces, rewrites, await rewriter.rewrite(rewrites)), limits, mustRewrite, rewriter);
}
