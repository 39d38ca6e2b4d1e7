import { toMask, vectorAt } from '../files/deletion-vectors.js';
import { type Add, type DeletionVector, damaged, type Remove } from './actions.js';
import type { DeltaFolder } from './folder.js';
import { resolvePath } from './paths.js';

const Z85 = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#';
const UUID_IN_Z85 = 20;

function decodeZ85(text: string): Buffer {
  const bytes = Buffer.alloc(Math.floor(text.length / 5) * 4);
  for (let word = 0; word < bytes.length / 4; word += 1) {
    const digits = [...text.slice(word * 5, word * 5 + 5)];
    bytes.writeUInt32BE(digits.reduce((value, digit) => value * 85 + Z85.indexOf(digit), 0) >>> 0, word * 4);
  }
  return bytes;
}

/** The file that holds a deletion vector, unless it is in the log itself. */
function vectorPath(location: string, { storageType, pathOrInlineDv: text }: DeletionVector): string | undefined {
  if (storageType !== 'u') return storageType === 'p' ? resolvePath(location, text) : undefined;
  const prefix = text.slice(0, -UUID_IN_Z85);
  const hex = decodeZ85(text.slice(-UUID_IN_Z85)).toString('hex');
  const uuid = hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  return `${location}/${prefix && `${prefix}/`}deletion_vector_${uuid}.bin`;
}

/** The absolute paths of a data file and of its deletion vector's file. */
export function pathsOf(location: string, { path, deletionVector }: Add | Remove): string[] {
  const vector = deletionVector && vectorPath(location, deletionVector);
  return [resolvePath(location, path), ...(vector ? [vector] : [])];
}

/** A file has a version byte before its first vector. */
function vectorIn(content: Uint8Array | undefined, { offset, sizeInBytes }: DeletionVector): Buffer {
  if (!content) throw new RangeError('it is missing');
  return vectorAt(content, offset || 1, sizeInBytes);
}

/** Gives a function that turns a file's deletion vector into a mask of rows. Vectors often share a file, which it reads once. */
export function maskReader({ location, environment }: DeltaFolder): (file: { add: Add }) => Promise<Uint8Array> {
  const contents = new Map<string, Uint8Array | undefined>();
  return async ({ add: { deletionVector: vector } }) => {
    if (!vector) return new Uint8Array();
    const path = vectorPath(location, vector);
    if (path && !contents.has(path)) contents.set(path, await (await environment.storageFor(path)).read(path));
    try {
      return toMask(path ? vectorIn(contents.get(path), vector) : decodeZ85(vector.pathOrInlineDv), vector.cardinality);
    } catch (error) {
      throw damaged(path ?? `a deletion vector in the log of ${location}`, (error as Error).message, error);
    }
  };
}
