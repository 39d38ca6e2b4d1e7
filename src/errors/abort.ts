const sourcesOf = new WeakMap<AbortSignal, readonly AbortSignal[]>();

/** Aborts when any of these does. Node's own holds its sources weakly, so a timeout among them may be collected and never fire. */
export function anySignal(...signals: readonly (AbortSignal | undefined)[]): AbortSignal {
  const sources = signals.filter((signal) => signal !== undefined);
  const combined = AbortSignal.any(sources);
  sourcesOf.set(combined, sources);
  return combined;
}
