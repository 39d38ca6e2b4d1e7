// Writes the tables of docs/functions.md from the catalogue: npm run docs:functions [-- --check]
import { readFileSync, writeFileSync } from 'node:fs';
import { FAMILIES } from '../src/functions/index.js';

const PAGE = new URL('../docs/functions.md', import.meta.url);
const MARKER = '<!-- The rest is generated: npm run docs:functions -->';

const code = (text: string): string => `\`${text}\``;
const row = (...cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;

const sections = Object.entries(FAMILIES).map(([heading, entries]) => {
  const rows = entries
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      if (entry.internal) return [];
      const aliases = entry.aliases?.length ? ` Also ${entry.aliases.map(code).join(', ')}.` : '';
      return row(
        entry.usage
          .split(/(?<=\)) or (?=\w+\()/)
          .map(code)
          .join(' or '),
        entry.summary + aliases,
      );
    });
  return [`## ${heading}`, '', row('Usage', 'Gives'), row('---', '---'), ...rows].join('\n');
});

const page = readFileSync(PAGE, 'utf8');
const updated = `${[page.slice(0, page.indexOf(MARKER)) + MARKER, ...sections].join('\n\n')}\n`;
if (!process.argv.includes('--check')) writeFileSync(PAGE, updated);
else if (updated !== page) throw new Error('docs/functions.md is out of date. Run: npm run docs:functions');
