import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { examplesOf, PAGES, ROOT, runExamples } from './support/docs.js';

/** The rest run in test/interop/docs.test.ts. */
const plainExamplesOf = (page) => examplesOf(page).filter(({ needs }) => !needs);

test.each(PAGES.filter((page) => plainExamplesOf(page).length > 0))('the examples in %s run', async (page) => {
  const examples = plainExamplesOf(page);
  expect(examples.filter(({ code }) => /\b(sc|s3a?):\/\//.test(code))).toEqual([]);
  await runExamples(examples);
});

const proseOf = (path) => readFileSync(path, 'utf8').replaceAll(/^ *```.*?^ *```$/gms, '');

function anchorsOf(path) {
  const headings = [...proseOf(path).matchAll(/^#+ (.*)$/gm)].map(([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replaceAll(/[^\w -]/g, '').replaceAll(' ', '-'));
}

test('every link between pages leads to a file and a heading', () => {
  const broken = [...PAGES, 'CHANGELOG.md'].flatMap((page) => {
    const links = [...proseOf(join(ROOT, page)).matchAll(/\]\(([\w./-]*)(?:#([\w-]+))?\)/g)];
    return links.flatMap(([link, file, anchor]) => {
      const target = join(ROOT, file ? join(dirname(page), file) : page);
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : [`${page}: ${link}`];
    });
  });
  expect(broken).toEqual([]);
});
