export interface FileStatus {
  readonly name: string;
  readonly bytes: number;
  readonly modified: number;
  /** Changes when the content does: the time on disk, the ETag on S3. */
  readonly stamp: string;
}

export interface FolderContents {
  readonly files: readonly FileStatus[];
  readonly folders: readonly string[];
}

/** Files on local disk, where DuckDB can open them, until released. */
export interface LocalFiles {
  readonly paths: readonly string[];
  release(): Promise<void>;
}

/**
 * A place for files. Paths are absolute (`/data/t`, `s3://bucket/t`) and use `/`. Writes are durable once they resolve.
 * On local disk, a write `through` a folder takes effect only while that folder exists, and else fails with `LEASE_LOST`.
 */
export interface Storage {
  /** One level of a folder. A missing folder is empty. */
  list(folder: string): Promise<FolderContents>;
  /** Only the names in a folder, which a local disk can give again at almost no cost. */
  namesIn(folder: string): Promise<readonly string[]>;
  stat(path: string): Promise<FileStatus | undefined>;
  read(path: string): Promise<Uint8Array | undefined>;
  /** Writes a whole small file atomically. False if the path is taken. */
  putIfAbsent(path: string, content: Uint8Array, through?: string): Promise<boolean>;
  /** Fails if `putIfAbsent` cannot be relied on. It may be tried on this empty file of the caller's own. */
  checkPutIfAbsent?(emptyFile: string): Promise<void>;
  /** Writes a whole small file atomically, over any that is there. */
  put(path: string, content: Uint8Array, through?: string): Promise<void>;
  /** Takes in a finished local file, which may be moved rather than copied. */
  upload(localPath: string, path: string): Promise<FileStatus>;
  /** Makes folders as needed, and keeps the stamp. False if `from` is gone. On S3 it is a copy and then a delete. */
  move(from: string, to: string): Promise<boolean>;
  /**
   * Renames a file or a whole folder in one step, through a folder for each path. False if `to` is a folder that holds anything.
   * Absent where there is no such step.
   */
  rename?(from: string, to: string, through: readonly [string, string]): Promise<boolean>;
  /** Deleting what is missing is no error. With `through` it may be a whole folder. */
  delete(path: string, through?: string): Promise<void>;
  /** Deletes a symbolic link, and not what it leads to. False if the path is no link. */
  deleteIfLink?(path: string): Promise<boolean>;
  deleteFolderIfEmpty(folder: string): Promise<void>;
  /** Fails with `FILE_NOT_FOUND` if it must fetch a file that is gone. Local files are not copied. */
  localize(
    files: readonly { readonly path: string; readonly bytes: number; readonly stamp: string }[],
    signal?: AbortSignal,
  ): Promise<LocalFiles>;
}

/** Whether two stamps stand for the same content. Tools that restore a file's time round it, by up to a millisecond. */
export function sameStamp(a: string, b: string): boolean {
  return a === b || Math.abs(Number(a) - Number(b)) <= 1;
}
