import { joinPath } from './paths.js';
import type { FolderContents, Storage } from './storage.js';

/** Brackets alone do not make a glob, so that a missing `a[1]` is never taken for `a1`. */
export function isGlob(path: string): boolean {
  return /[*?]|\{.*,.*\}/.test(path);
}

/** One name of a path in Hadoop's syntax: `*`, `?`, `[a-c]`, `[!a-c]` and `{a,b}`. */
function namePattern(glob: string): RegExp {
  const translate = (text: string): string =>
    text.replace(
      /\{([^{}]*)\}|\[([!^]?)([^\]]+)\]|\*+|[^\w]/g,
      (token, choices?: string, negated?: string, set?: string) => {
        if (choices !== undefined) return `(?:${choices.split(',').map(translate).join('|')})`;
        if (set !== undefined) return `[${negated ? '^' : ''}${set.replace(/(.)-(.)|\\/g, keepIfInOrder)}]`;
        return token.startsWith('*') ? '.*' : token === '?' ? '.' : `\\${token}`;
      },
    );
  return new RegExp(`^${translate(glob)}$`, 's');
}

function keepIfInOrder(range: string, low?: string, high?: string): string {
  return low && high && low <= high && !range.includes('\\') ? range : '';
}

export interface GlobMatches {
  /** The folder above the first name that has a wildcard. */
  readonly root: string;
  /** Each folder that the last name was matched in, relative to `root`, with the entries that match and all that it holds. */
  readonly folders: readonly {
    readonly path: string;
    readonly matched: FolderContents;
    readonly all: FolderContents;
  }[];
}

/** Wildcards do not match names that start with `_` or `.`. */
export async function expandGlob(storage: Storage, glob: string): Promise<GlobMatches> {
  const names = glob.split('/');
  const first = names.findIndex(isGlob);
  const root = names.slice(0, first).join('/') || '/';
  let folders: GlobMatches['folders'] = [];
  let level = [''];
  for (const name of names.slice(first)) {
    const pattern = namePattern(name);
    const matches = (found: string): boolean => found === name || (pattern.test(found) && !/^[_.]/.test(found));
    folders = await Promise.all(
      level.map(async (path) => {
        const all = await storage.list(joinPath(root, path));
        return {
          path,
          all,
          matched: { files: all.files.filter((file) => matches(file.name)), folders: all.folders.filter(matches) },
        };
      }),
    );
    level = folders.flatMap(({ path, matched }) => matched.folders.map((folder) => joinPath(path, folder)));
  }
  return { root, folders };
}
