/** A value as JSON that loses nothing, in the form that the Spark oracle gives. */
export function plain(value) {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'number') return Number.isFinite(value) ? value + 0 : String(value);
  if (value === null || typeof value !== 'object') return value;
  if (value instanceof Uint8Array) return Buffer.from(value).toString('hex');
  return (value instanceof Map ? [...value] : Object.values(value)).map(plain);
}

/** Rows as lists of plain values, in an order of their own, for comparing results whose order is free. */
export function sorted(rows) {
  const texts = rows.map((row) => JSON.stringify(plain(row)));
  return texts.sort().map((text) => JSON.parse(text));
}

/** Whether two plain values are equal, numbers to within a share of the expected one. */
export function alike(expected, actual, tolerance) {
  if (Array.isArray(expected) && Array.isArray(actual))
    return expected.length === actual.length && expected.every((item, index) => alike(item, actual[index], tolerance));
  if (typeof expected === 'number' && typeof actual === 'number')
    return Math.abs(expected - actual) <= tolerance * Math.abs(expected);
  return expected === actual;
}

/** A DataFrame's rows as lists of values, in its order. */
export const valuesOf = async (frame) => (await frame.collect()).map(Object.values);
