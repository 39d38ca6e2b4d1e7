export interface Progress {
  /** What is being done, such as `writing rides`. */
  readonly activity: string;
  /** From 0 to 1. */
  readonly fraction: number;
}

/** What every action accepts. */
export interface ActionOptions {
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}
