export interface FileStatus {
  readonly name: string;
  readonly bytes: number;
  readonly modified: number;
  /** Changes when the content does: the time on disk, the ETag on S3. */
  readonly stamp: string;
  /** From `stat`: the stamp before a move that could not keep it, as on S3 under a KMS key. */
  readonly formerStamp?: string | undefined;
  /** From `stat`: whether it can be neither read nor moved until it is restored. */
  readonly isArchived?: boolean | undefined;
}

/** Where a file is just now. */
export interface FilePlace extends Pick<FileStatus, 'formerStamp'> {
  /** Absolute. */
  readonly path: string;
  readonly bytes: number;
  /** As listed or, where a log names the file and nothing was listed, its time or nothing. */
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

/** From `start`, up to but without `end`. */
export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

/** One version of a file that is far away. Once it is gone or replaced, fetching fails with `FILE_NOT_FOUND`. */
export interface RemoteFile {
  /** A local file of these parts, one after another: ranges of the remote file, and bytes of the caller's own. */
  splice(parts: readonly (ByteRange | Uint8Array)[], signal?: AbortSignal): Promise<LocalFiles>;
  /** The bytes of these ranges, one after another. */
  read(ranges: readonly ByteRange[], signal?: AbortSignal): Promise<Buffer>;
}

/**
 * A place for files. Paths are absolute (`/data/t`, `s3://bucket/t`) and use `/`. Writes are durable once they resolve.
 * On local disk, a write `through` a folder takes effect only while that folder exists, and else fails with `LEASE_LOST`.
 */
export interface Storage {
  /** One level of a folder. A missing folder is empty. Names up to `after` may be left out. */
  list(folder: string, after?: string): Promise<FolderContents>;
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
  /** Makes folders as needed, and keeps the stamp, or else gives it as `formerStamp`. False if `from` is gone. On S3 it is a copy and then a delete. */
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
  localize(files: readonly FilePlace[], signal?: AbortSignal): Promise<LocalFiles>;
  /** For fetching only part of a file. Absent where files are read in place. */
  remote?(file: FilePlace): RemoteFile;
}

/** Whether two stamps stand for the same content. Tools that restore a file's time round it, by up to a millisecond. */
export function sameStamp(a: string, b: string): boolean {
  return a === b || Math.abs(Number(a) - Number(b)) <= 1;
}
