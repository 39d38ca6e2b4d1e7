/** The fewest digits, but at least two, that read back as the same FLOAT. */
export function shortestFloat(value: number): number {
  const candidates = Array.from({ length: 8 }, (_, index) => Number(value.toPrecision(index + 2)));
  return candidates.find((candidate) => Math.fround(candidate) === value) ?? value;
}

/** As Java writes a DOUBLE or FLOAT: plainly from 0.001 up to 10^7, else like `1.0E7`. */
export function formatFloating(value: number, kind: 'float' | 'double'): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  if (Math.abs(value) === Number.MIN_VALUE) return value.toExponential(1).toUpperCase();
  const shortest = kind === 'float' ? shortestFloat(value) : value;
  const plain = Math.abs(shortest) >= 1e-3 && Math.abs(shortest) < 1e7;
  const text = plain ? String(shortest) : shortest.toExponential().replace(/e\+?/, 'E');
  return text.includes('.') ? text : text.replace(/E|$/, '.0$&');
}
