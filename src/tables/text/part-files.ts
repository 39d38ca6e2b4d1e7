import { nameOf } from '../../storage/paths.js';

/** Whether a file is named as Spark and this library name their output, which no person has edited. */
export function isPartFile(path: string): boolean {
  return /^part-\d{5}/.test(nameOf(path));
}
