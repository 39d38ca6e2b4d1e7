// Generates the SQL parser from src/sql/grammar/.
//
// The parser reads tokens, not characters, so the grammar has no rules for spaces, comments or letter case. Each word
// of a literal such as "GROUP BY" is replaced here by one character, and src/sql/parse.ts encodes tokens to match.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import peggy from 'peggy';

const FIRST_CODE = 0x100;
const vocabulary = [];

function encode(word) {
  if (!vocabulary.includes(word)) vocabulary.push(word);
  return String.fromCharCode(FIRST_CODE + vocabulary.indexOf(word));
}

const encodeLiterals = peggy.compiler.visitor.build({
  literal(node) {
    const elements = node.value.split(' ').map((word) => ({ ...node, value: encode(word) }));
    const sequence = { type: 'sequence', elements, location: node.location };
    Object.assign(node, elements.length === 1 ? elements[0] : { type: 'group', expression: sequence });
  },
});

const folder = new URL('../src/sql/', import.meta.url);
const sources = readdirSync(new URL('grammar', folder))
  .sort()
  .map((name) => ({ source: name, text: readFileSync(new URL(`grammar/${name}`, folder), 'utf8') }));

try {
  const parser = peggy.generate(sources, {
    output: 'source',
    format: 'es',
    allowedStartRules: [
      'WholeStatement',
      'WholeQuery',
      'WholeExpression',
      'WholeType',
      'WholeSchema',
      'WholeName',
      'WholeFunction',
    ],
    plugins: [{ use: ({ passes }) => passes.transform.unshift((grammar) => encodeLiterals(grammar)) }],
  });
  const codes = `export const FIRST_CODE = ${FIRST_CODE};\nexport const VOCABULARY = ${JSON.stringify(vocabulary)};\n`;
  mkdirSync(new URL('generated', folder), { recursive: true });
  writeFileSync(new URL('generated/parser.ts', folder), `// @ts-nocheck\n${parser}\n${codes}`);
} catch (error) {
  throw error.format ? new Error(error.format(sources)) : error;
}
