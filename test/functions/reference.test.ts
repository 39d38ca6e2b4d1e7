import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';

test('docs/functions.md matches the catalogue', () => {
  const check = () => execFileSync(process.execPath, ['--import', 'tsx', 'scripts/function-reference.ts', '--check']);
  expect(check).not.toThrow();
});
