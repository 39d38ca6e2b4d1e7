import { UnshuffleError } from '../../errors/error.js';
import { absolutePath, folderOf, nameOf } from '../../storage/paths.js';
import { groupsBy } from '../partition-groups.js';
import type { FileRecord } from './format.js';

interface Present {
  readonly path: string;
  readonly modified: number;
  readonly record: FileRecord | undefined;
}

/**
 * Those of the logged files that are gone which nothing stands in for. Another program has overwritten a partition if it
 * has put files there, and every logged file that is left was appended afterwards.
 */
export function unreplaced(missing: readonly FileRecord[], present: readonly Present[]): FileRecord[] {
  if (missing.length === 0) return [];
  const byFolder = new Map(
    groupsBy(present, ({ path }) => folderOf(path)).map((files) => [folderOf(files[0].path), files]),
  );
  return groupsBy(missing, ({ path }) => folderOf(path)).flatMap((gone) => {
    const files: readonly Present[] = byFolder.get(folderOf(gone[0].path)) ?? [];
    const lastGone = gone.reduce((latest, { modified }) => Math.max(latest, modified), 0);
    const firstLeft = files.reduce(
      (earliest, { record }) => Math.min(earliest, record?.modified ?? Infinity),
      Infinity,
    );
    const replaces = ({ record, modified }: Present): boolean =>
      !record && (firstLeft === Infinity || (lastGone <= modified && modified < firstLeft));
    return files.some(replaces) ? [] : gone;
  });
}

/** The folders that a walk found to be absent, themselves or with one above them. */
export function vanishedAmong(folders: readonly string[], seen: ReadonlyMap<string, readonly string[]>): string[] {
  const names = new Map([...seen].map(([folder, inside]) => [folder, new Set(inside)]));
  const hasVanished = (folder: string): boolean => {
    if (folder === '') return false;
    const siblings = names.get(folderOf(folder));
    return siblings ? !siblings.has(nameOf(folder)) : hasVanished(folderOf(folder));
  };
  return folders.filter(hasVanished);
}

export function repairAdvice({ name, location }: { readonly name: string; readonly location: string }): string {
  const table =
    /^\w+(\.\w+)?$/.test(name) && absolutePath(name) !== location
      ? name
      : `parquet.\`${location.replaceAll('`', '``')}\``;
  return `Put it back, or accept the table as it is with MSCK REPAIR TABLE ${table}.`;
}

export function fileMissing(table: { readonly name: string; readonly location: string }, path: string): UnshuffleError {
  return new UnshuffleError(
    'FILE_MISSING',
    `${table.name} is missing the file ${path}, which another program has deleted. ${repairAdvice(table)}`,
  );
}
