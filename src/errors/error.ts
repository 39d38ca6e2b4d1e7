/** Every failure that unshuffle reports. `code` is Spark's condition name where Spark has one. */
export class UnshuffleError extends Error {
  override readonly name = 'UnshuffleError';
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Refuses, by name, something that Spark does and the embedded engine does not. */
export function unsupported(feature: string, instead?: string): UnshuffleError {
  const advice = instead ?? 'Run it on a Spark cluster with the `remote` option.';
  return new UnshuffleError('UNSUPPORTED_FEATURE', `${feature} is not supported. ${advice}`);
}

/** Whether an error, ours or Node's, carries one of these codes. */
export function hasCode(error: unknown, ...codes: readonly string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}
