import { MB } from '../../text/bytes.js';
import type { ByteRange } from '../storage.js';

/** A range of an object, and where it lies in a local file. */
export interface Piece extends ByteRange {
  readonly at: number;
}

/** One read, and the pieces that it brings at least part of. */
export interface Request extends ByteRange {
  readonly pieces: readonly Piece[];
}

/** About what arrives in the time that another request would take to start, and the size of a request's own headers. */
const [MAX_GAP, FREE_GAP] = [MB, 512];
/** One connection is slower than several. */
const MAX_REQUEST = 8 * MB;

export const lengthOf = ({ start, end }: ByteRange): number => end - start;

/** Neighbours share a request while the bytes between them add at most half to those that are wanted. */
export function planRequests(pieces: readonly Piece[]): Request[] {
  const joined: { start: number; end: number; pieces: Piece[]; wanted: number }[] = [];
  for (const piece of pieces.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    const wanted = (last?.wanted ?? 0) + lengthOf(piece);
    if (last && piece.start - last.end <= MAX_GAP && piece.end - last.start <= 1.5 * wanted + FREE_GAP) {
      last.pieces.push(piece);
      Object.assign(last, { end: Math.max(last.end, piece.end), wanted });
    } else joined.push({ start: piece.start, end: piece.end, pieces: [piece], wanted: lengthOf(piece) });
  }
  return joined.flatMap((request) => {
    const count = Math.ceil(lengthOf(request) / MAX_REQUEST);
    const border = (i: number): number => request.start + Math.floor((lengthOf(request) * i) / count);
    return Array.from({ length: count }, (_, i) => {
      const [start, end] = [border(i), border(i + 1)];
      return { start, end, pieces: request.pieces.filter((piece) => piece.start < end && piece.end > start) };
    });
  });
}
