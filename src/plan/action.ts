export interface Progress {
  /** What is being done, such as `writing rides`. */
  readonly activity: string;
  /** From 0 to 1. */
  readonly fraction: number;
}

/** What a write did. A cluster reports none of it, so there all three are null. */
export interface WriteResult {
  /** The table's version after the write. Null for CSV, JSON, text and single files, which have none. */
  readonly version: number | null;
  /** The rows in the files that it wrote. */
  readonly rows: number | null;
  readonly files: number | null;
}

/** What every action accepts. */
export interface ActionOptions {
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}
