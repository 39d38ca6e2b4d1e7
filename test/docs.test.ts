import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { transform } from 'esbuild';
import { expect, test } from 'vitest';
import { tempFolder } from './support/session.js';

const root = fileURLToPath(new URL('..', import.meta.url));

function examplesOf(page) {
  const blocks = readFileSync(join(root, page), 'utf8').matchAll(/^ *```([^\n]*)\n(.*?)^ *```$/gms);
  return [...blocks]
    .map(([, language, code]) => ({ language: language.trim(), code }))
    .filter(({ language }) => language === 'ts' || language === 'sql');
}

/** A page's examples as one program, in page order. Its SQL blocks share a session. */
function programOf(examples) {
  const steps = examples.map(({ language, code }) =>
    language === 'ts'
      ? code
      : `for (const statement of docs.splitStatements(${JSON.stringify(code)})) await docsSession.execute(statement);`,
  );
  return [
    "import * as docs from 'unshuffle';",
    'const docsSession = await docs.Session.open();',
    ...steps,
    'await docsSession.close();',
  ].join('\n');
}

const pages = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md') && examplesOf(page).length > 0,
);

test.each(pages)('the examples in %s run against the built package', async (page) => {
  const folder = tempFolder();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(root, join(folder, 'node_modules/unshuffle'));
  const { code } = await transform(programOf(examplesOf(page)), { loader: 'ts', target: 'node20' });
  writeFileSync(join(folder, 'page.mjs'), code);
  const options = { cwd: folder, env: { ...process.env, SPARK_REMOTE: '' }, maxBuffer: 2 ** 26 };
  const failure = await new Promise((resolve) => execFile(process.execPath, ['page.mjs'], options, resolve));
  expect(failure?.message).toBeUndefined();
});
