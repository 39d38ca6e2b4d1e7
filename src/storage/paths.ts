import { resolve } from 'node:path';
import { UnshuffleError, unsupported } from '../errors/error.js';

export function isLocal(path: string): boolean {
  return !path.startsWith('s3://');
}

/** The one spelling of a path: `/data/t` or `s3://bucket/t`. As in Spark, a `file:` path is not percent-decoded. */
export function absolutePath(path: string): string {
  if (path.trim() === '' || path.includes('\0')) {
    throw new UnshuffleError('INVALID_LOCATION', `${JSON.stringify(path)} is not a path. Name a folder or a file.`);
  }
  const local = /^file:(?:\/\/(?:localhost)?)?(\/(?!\/).*)$/is.exec(path)?.[1];
  if (local) return resolve(local);
  const [, scheme, rest = ''] = /^([a-z][a-z0-9+.-]*):\/\/(.*)$/is.exec(path) ?? [];
  if (!scheme) return resolve(path);
  if (!/^s3[an]?$/i.test(scheme)) throw unsupported(`The location ${path}`, 'Use a local path or an s3:// one.');
  const names = rest.split('/').filter((name) => name !== '');
  if (names.length === 0 || rest.startsWith('/')) {
    throw new UnshuffleError('INVALID_LOCATION', `${path} names no bucket. Write it as s3://bucket/folder.`);
  }
  return `s3://${names.join('/')}`;
}

/** Empty names are skipped. */
export function joinPath(folder: string, ...names: readonly string[]): string {
  let path = folder;
  for (const name of names) {
    if (name !== '') path = path === '' || path.endsWith('/') ? path + name : `${path}/${name}`;
  }
  return path;
}

/** The folder that holds a path; '' for a relative path of one name. */
export function folderOf(path: string): string {
  const slash = path.lastIndexOf('/');
  return slash === 0 ? '/' : path.slice(0, Math.max(0, slash));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
