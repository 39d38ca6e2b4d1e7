const UNITS = ['B', 'KB', 'MB', 'GB', 'TB', 'PB'];

export const MB = 1024 * 1024;

/** Reads a size as Spark does: `10MB`, `10m` and `10485760` are the same. */
export function parseBytes(text: string): number | undefined {
  const [, amount, unit] = /^\s*(-?\d+(?:\.\d+)?)\s*(?:([kmgtp])i?)?b?\s*$/i.exec(text) ?? [];
  if (amount === undefined) return undefined;
  return Math.round(Number(amount) * 1024 ** (unit ? UNITS.indexOf(`${unit.toUpperCase()}B`) : 0));
}

export function formatBytes(bytes: number): string {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1))}${UNITS[power]}`;
}
