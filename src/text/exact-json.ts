const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*|-?Infinity|NaN)/g;

/** Gives every number as its text, so that no digit is lost. */
export function parseExactJson(text: string): unknown {
  return JSON.parse(text.replace(STRING_OR_NUMBER, (token, number) => (number ? `"${number}"` : token)));
}
