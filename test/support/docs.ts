// Runs the examples of a page of the manual, in page order and in one empty folder, against the built package.
import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { transform } from 'esbuild';
import { expect } from 'vitest';
import { tempFolder } from './session.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith('.md'),
);

/** How a block of each language becomes a step of the page's program. */
const STEPS = {
  ts: (code) => code,
  sql: (code) =>
    `for (const statement of docs.splitStatements(${JSON.stringify(code)}))
      for (const row of await docsSession.execute(statement)) if (row.plan) console.log(row.plan);`,
  sh: (code) => `docsRun('sh', ['-ec', ${JSON.stringify(`npx() { "$@"; }\n${code}`)}]);`,
  python: (code) => `docsRun(process.env.PYSPARK_PYTHON, ['-c', ${JSON.stringify(code)}]);`,
};

/**
 * A page's examples. A word after the language says what one `needs`: `python`, `cluster` or `s3`. A `text output` block is the
 * output of the example before it. Blocks that run npm, or a program in `examples/` that has its own test, are left out.
 */
export function examplesOf(page) {
  const examples = [];
  for (const [, indent, info, text] of readFileSync(join(ROOT, page), 'utf8').matchAll(
    /^( *)```([^\n]*)\n(.*?)^ *```$/gms,
  )) {
    const [language, word] = info.trim().split(' ');
    const code = text.replaceAll(new RegExp(`^${indent}`, 'gm'), '');
    if (word === 'output') examples.at(-1).output = code;
    else if (language in STEPS && word !== 'no-run' && !/^(npm |node examples\/)/m.test(code))
      examples.push({ language, code, needs: language === 'python' ? 'python' : word });
  }
  return examples;
}

const SEPARATOR = '-- next example --';

function programOf(examples) {
  return [
    "import * as docs from 'unshuffle';",
    "import { execFileSync as docsExec } from 'node:child_process';",
    "const docsRun = (file, args) => process.stdout.write(docsExec(file, args, { stdio: ['ignore', 'pipe', 'pipe'] }));",
    'const docsSession = await docs.Session.open();',
    ...examples.map(({ language, code }) => `${STEPS[language](code)}\n;console.log('${SEPARATOR}');`),
    'await docsSession.close();',
  ].join('\n');
}

const tidied = (text) => text.replaceAll(/ +$/gm, '').trim();

export async function runExamples(examples, environment = process.env) {
  const folder = tempFolder();
  const bin = join(folder, 'node_modules/.bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(ROOT, join(folder, 'node_modules/unshuffle'));
  symlinkSync(join(ROOT, 'bin/unshuffle.cjs'), join(bin, 'unshuffle'));
  const { code } = await transform(programOf(examples), { loader: 'ts', target: 'node20' });
  writeFileSync(join(folder, 'page.mjs'), code);
  const env = { ...environment, SPARK_REMOTE: undefined, PATH: `${bin}${delimiter}${environment.PATH}` };
  const { stdout } = await promisify(execFile)(process.execPath, ['page.mjs'], {
    cwd: folder,
    env,
    maxBuffer: 2 ** 26,
  });
  const printed = stdout.split(SEPARATOR);
  expect(printed).toHaveLength(examples.length + 1);
  for (const [i, { output }] of examples.entries()) if (output) expect(tidied(printed[i])).toContain(tidied(output));
}
