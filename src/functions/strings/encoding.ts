import { createHash } from 'node:crypto';
import { CRC32_FUNCTION } from '../../hashing/index.js';
import { type Expr, literal } from '../../plan/expression.js';
import { BIGINT, BINARY, INT, STRING, VOID } from '../../values/types.js';
import { type CallContext, scalar, TOTAL } from '../definition.js';
import { knownText, orElse } from '../guards.js';
import { javaScriptFunction } from '../javascript.js';
import { ANY, convertArgument, requireConstant, typeClass, typeMismatch } from '../parameters.js';
import { raise, when } from '../sql.js';
import { decodeText, encodeText } from './charsets.js';
import { bytesOf } from './text.js';

const BYTES = typeClass('STRING or BINARY', ({ kind }) => kind === 'string' || kind === 'binary', BINARY);

const fromHex = (hex: string): Buffer => Buffer.from(hex, 'hex');

const digest = javaScriptFunction('sha2', (bits, hex) => createHash(`sha${bits}`).update(fromHex(hex)).digest('hex'));

const WELL_PADDED = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}(?:==)?|[A-Za-z0-9+/]{3}=?)?$/;
/** Java's white space, which has no non-breaking spaces. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: four of them count as white space.
const WHITE_SPACE = /(?![\xa0\u2007\u202f])[\t-\r\p{Z}\x1c-\x1f]/gu;

/** `to_binary` allows white space, but none in or after the padding. */
const decodeStrictBase64 = javaScriptFunction('to_binary', (text) => {
  const cleaned = text.replace(WHITE_SPACE, '');
  return WELL_PADDED.test(cleaned) && !/=[^=]/.test(text) ? Buffer.from(cleaned, 'base64').toString('hex') : null;
});

/** As Java's MIME decoder does, it skips characters outside the alphabet, and spare padding. */
const decodeBase64 = javaScriptFunction('unbase64', (text) => {
  const [, body = '', padding = '', rest = ''] = /^([^=]*)(={0,2})(.*)$/s.exec(text) ?? [];
  const digits = body.replace(/[^A-Za-z0-9+/]/g, '');
  const isPadded = padding === '' || [false, false, padding === '==', true][digits.length % 4];
  const isValid = digits.length % 4 !== 1 && isPadded && !/[A-Za-z0-9+/]/.test(rest);
  return isValid ? Buffer.from(digits, 'base64').toString('hex') : null;
});

const encodeIn = javaScriptFunction('encode', (text, charset) => encodeText(text, charset).toString('hex'));
const decodeFrom = javaScriptFunction('decode', (hex, charset) => decodeText(fromHex(hex), charset));

/** `decode(value, search, result, ..., default)`, in which NULL finds NULL. */
function decodeByCases(value: Expr, [search, result, ...rest]: readonly Expr[], context: CallContext): Expr {
  if (!search || !result) return search ?? literal(null, VOID);
  return context.call('if', context.call('<=>', value, search), result, decodeByCases(value, rest, context));
}

function toBinary(name: string, failure: string) {
  return scalar({
    name,
    usage: `${name}(text[, format])`,
    summary: `The bytes that a text spells in \`hex\` (the default), \`base64\` or \`utf-8\`. Malformed text gives ${failure}.`,
    takes: [STRING],
    optional: [STRING],
    prepare([text, given = literal('hex', STRING)], context) {
      const format = requireConstant(given, `The format of ${name}`)?.toString().toLowerCase() ?? null;
      if (format === null || /^(?:hex|base64|utf-?8)$/.test(format)) return [text, literal(format, STRING)];
      if (failure === 'NULL') return [text, literal(null, STRING)];
      throw typeMismatch(context.name, `knows the formats hex, base64 and utf-8, but was given '${format}'.`);
    },
    returns: BINARY,
    propagatesNull: true,
    sql([text, formatArg]) {
      const format = knownText(formatArg);
      if (!format || format.startsWith('utf')) return format ? `encode(${text})` : 'NULL';
      const hex =
        format === 'hex' ? when(`regexp_full_match(${text}, '[0-9a-fA-F]*')`, text) : decodeStrictBase64(text);
      const malformed = raise(
        'CONVERSION_INVALID_INPUT',
        `'{}' is not valid ${format}. Use try_to_binary to get NULL.`,
        text,
      );
      return `unhex(${failure === 'NULL' ? hex : orElse(text, hex, malformed)})`;
    },
  });
}

export const ENCODING_FUNCTIONS = [
  scalar({
    name: 'md5',
    usage: 'md5(value)',
    summary: 'The MD5 digest of a string or binary, in hex.',
    takes: [BYTES],
    returns: STRING,
    ...TOTAL,
    sql: ([value]) => `md5(${value})`,
  }),
  scalar({
    name: 'sha1',
    aliases: ['sha'],
    usage: 'sha1(value)',
    summary: 'The SHA-1 digest, in hex.',
    takes: [BYTES],
    returns: STRING,
    ...TOTAL,
    sql: ([value]) => `sha1(${value})`,
  }),
  scalar({
    name: 'sha2',
    usage: 'sha2(value, bits)',
    summary: 'The SHA-2 digest of 224, 256 (or 0), 384 or 512 bits, in hex. NULL for any other size.',
    takes: [BYTES, INT],
    returns: STRING,
    ...TOTAL,
    sql: ([value, bits]) =>
      when(`${bits} IN (0, 256)`, `sha256(${value})`, `${bits} IN (224, 384, 512)`, digest(bits, `hex(${value})`)),
  }),
  scalar({
    name: 'crc32',
    usage: 'crc32(value)',
    summary: 'The CRC-32 checksum.',
    takes: [BYTES],
    returns: BIGINT,
    ...TOTAL,
    sql: ([value]) => when(`${value} IS NOT NULL`, `${CRC32_FUNCTION}(${value})`),
  }),
  scalar({
    name: 'base64',
    usage: 'base64(value)',
    summary: 'The bytes in Base64, in lines of 76 characters.',
    takes: [BYTES],
    returns: STRING,
    ...TOTAL,
    sql([value]) {
      const text = `base64(${bytesOf(value)})`;
      const lines = `list_aggregate(regexp_extract_all(${text}, '.{1,76}'), 'string_agg', chr(13) || chr(10))`;
      return when(`octet_length(${bytesOf(value)}) > 57`, lines, text);
    },
  }),
  scalar({
    name: 'unbase64',
    usage: 'unbase64(text)',
    summary: 'The bytes that a Base64 text spells.',
    takes: [STRING],
    returns: BINARY,
    propagatesNull: true,
    sql([text]) {
      const isCanonical = `strlen(${text}) % 4 = 0 AND regexp_full_match(${text}, '[A-Za-z0-9+/]*={0,2}')`;
      const malformed = raise(
        'CONVERSION_INVALID_INPUT',
        "'{}' is not valid Base64. Use try_to_binary to get NULL.",
        text,
      );
      return when(isCanonical, `from_base64(${text})`, `unhex(${orElse(text, decodeBase64(text), malformed)})`);
    },
  }),
  toBinary('to_binary', 'an error'),
  toBinary('try_to_binary', 'NULL'),
  scalar({
    name: 'encode',
    usage: 'encode(text, charset)',
    summary: 'The bytes of a text in UTF-8, UTF-16, UTF-16BE, UTF-16LE, UTF-32, ISO-8859-1 or US-ASCII.',
    takes: [STRING, STRING],
    returns: BINARY,
    propagatesNull: true,
    sql: ([text, charset]) =>
      when(`upper(${charset}) = 'UTF-8'`, `encode(${text})`, `unhex(${encodeIn(text, charset)})`),
  }),
  scalar({
    name: 'decode',
    usage: 'decode(binary, charset) or decode(value, search, result, ...[, default])',
    summary: 'The text that bytes spell in a charset; or the result after the first `search` that equals the value.',
    takes: [ANY, ANY],
    rest: ANY,
    rewrite: ([value, ...cases], context) => (cases.length > 1 ? decodeByCases(value, cases, context) : undefined),
    prepare: (args, context) =>
      args.map((arg, index) => convertArgument(arg, index === 0 ? BINARY : STRING, index, context)),
    returns: STRING,
    propagatesNull: true,
    sql([bytes, charset]) {
      // DuckDB replaces malformed bytes, so only valid text comes back the same.
      const asUtf8 = `decode(${bytes}, 'replace')`;
      return when(
        `upper(${charset}) = 'UTF-8' AND encode(${asUtf8}) = ${bytes}`,
        asUtf8,
        decodeFrom(`hex(${bytes})`, charset),
      );
    },
  }),
];
