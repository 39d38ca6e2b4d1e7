import picomatch from 'picomatch';
import { joinPath } from './paths.js';
import type { FolderContents, Storage } from './storage.js';

/** Brackets alone do not make a glob, so that a missing `a[1]` is never taken for `a1`. */
export function isGlob(path: string): boolean {
  return /[*?]|\{.*,.*\}/.test(path);
}

/** One name of a path in Hadoop's syntax: `*`, `?`, `[a-c]`, `[!a-c]`, `{a,b}`, and a backslash before any of these. */
export function nameMatcher(glob: string): (name: string) => boolean {
  // Hadoop gives no meaning to a regular expression's signs, and takes `{a}` as a choice of one.
  const plain = glob.replace(
    /\\.|\{([^{},]*)\}|([()|+"])/gs,
    (text, only, sign) => only ?? (sign ? `\\${sign}` : text),
  );
  return picomatch(plain, { nonegate: true, noextglob: true, literalBrackets: false, posix: true, dot: true });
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
    const isMatch = nameMatcher(name);
    const matches = (found: string): boolean => found === name || (isMatch(found) && !/^[_.]/.test(found));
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
