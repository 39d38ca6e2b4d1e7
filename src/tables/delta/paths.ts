import { unescape as unescapeUrl } from 'node:querystring';
import { absolutePath } from '../../storage/index.js';
import type { Add, Remove } from './actions.js';
import { DELTA } from './table-format.js';

export const LOG_FOLDER = DELTA.logFolder;

const ABSOLUTE = /^(\/|[a-z][a-z0-9+.-]*:\/)/i;

export function logPath(location: string, name: string): string {
  return `${location}/${LOG_FOLDER}/${name}`;
}

export function versionName(version: number, extension: string): string {
  return `${String(version).padStart(20, '0')}.${extension}`;
}

export function commitPath(location: string, version: number): string {
  return logPath(location, versionName(version, 'json'));
}

/** The log holds paths as URIs. */
export function encodePath(path: string): string {
  return path.replace(/[^\w./=-]+/gu, encodeURIComponent);
}

export function decodePath(uri: string): string {
  return uri.includes('%') ? unescapeUrl(uri) : uri;
}

/** A path in the log is relative to a folder, or absolute, as in a shallow clone. */
export function resolvePath(folder: string, uri: string): string {
  if (!ABSOLUTE.test(uri)) return `${folder}/${decodePath(uri)}`;
  return absolutePath(decodePath(uri.replace(/^file:(\/\/)?/, '')));
}

/** What identifies a file in the log: one data file with another deletion vector is another file. */
export function fileKey({ path, deletionVector: vector }: Add | Remove): string {
  const decoded = decodePath(path);
  return vector ? `${decoded}\0${vector.storageType}${vector.pathOrInlineDv}@${vector.offset ?? ''}` : decoded;
}
