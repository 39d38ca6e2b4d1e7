import { UnshuffleError } from '../../errors/error.js';
import { STRING } from '../../values/types.js';
import { scalar, TOTAL } from '../definition.js';
import { orElse } from '../guards.js';
import { Fixed, javaScriptFunction, memoizingFunction } from '../javascript.js';
import { raise, when } from '../sql.js';
import { SECONDS_FOR_CHUNK } from './regex/matching.js';
import { translatePattern } from './regex/translate.js';

// Spark reads URLs with java.net.URI, which follows RFC 2396 and, unlike JavaScript's URL, changes nothing in them.
const PARTS = /^(?:([a-zA-Z][a-zA-Z0-9+.-]*):)?(?:\/\/([^/?#]*))?([^?#[\]]*)(?:\?([^#]*))?(?:#([^#]*))?$/;
const ILLEGAL = /[\p{Cc}\p{Z}"<>\\^`{|}]|%(?!\p{AHex}{2})/u;
const LABEL = '[a-z0-9](?:[a-z0-9-]*[a-z0-9])?';
const BYTE = '(?:25[0-5]|2[0-4]\\d|[01]?\\d?\\d)';
const HOST = `(?:${BYTE}\\.){3}${BYTE}|(?:(?:${LABEL}\\.)+(?=[a-z]))?${LABEL}\\.?|\\[[\\da-f:.]+\\]`;
const SERVER = new RegExp(`^(?:([^@]*)@)?(${HOST})(?::\\d*)?$`, 'i');

function partsOf(url: string): Map<string, string | undefined> | undefined {
  const match = PARTS.exec(url);
  if (!match) return undefined;
  const [, scheme, authority, path = '', query, fragment] = match;
  const isBare = !authority && path === '' && query === undefined;
  const hasColonBeforeSlash = scheme === undefined && authority === undefined && /^[^/]*:/.test(path);
  if (ILLEGAL.test(url) || hasColonBeforeSlash || (isBare && (scheme ?? authority) !== undefined)) return undefined;
  const parts = new Map([
    ['PROTOCOL', scheme],
    ['REF', fragment],
  ]);
  // One such as mailto:a@b.org is opaque: it has no path or query.
  if (scheme && authority === undefined && !path.startsWith('/')) return parts;
  const [, user, host] = SERVER.exec(authority ?? '') ?? [];
  const file = query === undefined ? path : `${path}?${query}`;
  const more = { HOST: host, USERINFO: user, AUTHORITY: authority || undefined, PATH: path, QUERY: query, FILE: file };
  return new Map([...parts, ...Object.entries(more)]);
}

const urlPart = javaScriptFunction('parse_url', (url, part, lenient) => {
  const parts = partsOf(url);
  if (parts || lenient) return parts?.get(part) ?? null;
  throw new UnshuffleError('INVALID_URL', `The URL '${url}' is invalid. Use try_parse_url to get NULL.`);
});

/** Spark reads the key as a regular expression. */
const queryValue = memoizingFunction(
  'query_value',
  (memo, query, key) => {
    const [match] = query.matchAll(memo.of(translatePattern, `(?:&|^)${key}=([^&]*)`).regex);
    return match?.at(-1) ?? null;
  },
  SECONDS_FOR_CHUNK,
);

const decodeForm = javaScriptFunction('url_decode', (text) => {
  if (/%(?!\p{AHex}{2})/u.test(text)) return null;
  return text
    .replaceAll('+', ' ')
    .replace(/(?:%..)+/g, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
});

function parseUrl(name: string, failure: 'an error' | 'NULL') {
  return scalar({
    name,
    usage: `${name}(url, part[, key])`,
    summary: `A URL's PROTOCOL, HOST, PATH, QUERY (or one key of it), REF, FILE, AUTHORITY or USERINFO. A bad URL gives ${failure}.`,
    takes: [STRING, STRING],
    optional: [STRING],
    returns: STRING,
    propagatesNull: true,
    sql([url, part, key]) {
      const found = urlPart(url, part, new Fixed(failure === 'NULL' ? 'lenient' : ''));
      return key ? when(`${part} = 'QUERY'`, queryValue(found, key)) : found;
    },
  });
}

export const URL_FUNCTIONS = [
  parseUrl('parse_url', 'an error'),
  parseUrl('try_parse_url', 'NULL'),
  scalar({
    name: 'url_encode',
    usage: 'url_encode(text)',
    summary: 'The text as a value in an HTML form: spaces as `+`, and other special characters as `%XX`.',
    takes: [STRING],
    returns: STRING,
    ...TOTAL,
    sql: ([text]) => `replace(replace(replace(url_encode(${text}), '%20', '+'), '%2A', '*'), '~', '%7E')`,
  }),
  scalar({
    name: 'url_decode',
    usage: 'url_decode(text)',
    summary: 'The reverse of `url_encode`.',
    takes: [STRING],
    returns: STRING,
    propagatesNull: true,
    sql: ([text]) =>
      orElse(
        text,
        decodeForm(text),
        raise('CANNOT_DECODE_URL', "'{}' has a malformed % escape. Use try_url_decode to get NULL.", text),
      ),
  }),
  scalar({
    name: 'try_url_decode',
    usage: 'try_url_decode(text)',
    summary: 'As `url_decode`, but NULL for malformed text.',
    takes: [STRING],
    returns: STRING,
    ...TOTAL,
    sql: ([text]) => decodeForm(text),
  }),
];
