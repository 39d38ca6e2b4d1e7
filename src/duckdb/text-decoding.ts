import { createRequire } from 'node:module';

/**
 * DuckDB's client decodes strings with a decoder that drops a leading U+FEFF, which would change a user's value.
 * It has no option for this, so its decoder is replaced; the version is pinned, and a test holds it to this.
 */
export function keepByteOrderMarks(): void {
  const accessors = createRequire(import.meta.url)('@duckdb/node-api/lib/vectors/dataAccessors.js');
  accessors.textDecoder = new TextDecoder('utf-8', { ignoreBOM: true });
}
