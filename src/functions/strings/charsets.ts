import { UnshuffleError } from '../../errors/error.js';

interface Charset {
  encode(text: string): Buffer;
  decode(bytes: Buffer): string;
}

const BYTE_ORDER_MARK = '\ufeff';

const byNode = (name: BufferEncoding): Charset => ({
  encode: (text) => Buffer.from(text, name),
  decode: (bytes) => bytes.toString(name),
});

const UTF_16LE = byNode('utf16le');

const UTF_16BE: Charset = {
  encode: (text) => UTF_16LE.encode(text).swap16(),
  decode: (bytes) => UTF_16LE.decode(Buffer.from(bytes.subarray(0, bytes.length & ~1)).swap16()),
};

const UTF_32: Charset = {
  encode: (text) => Buffer.from(Uint32Array.from(text, (char) => char.codePointAt(0) as number).buffer).swap32(),
  decode: (bytes) =>
    Array.from({ length: bytes.length >> 2 }, (_, index) =>
      String.fromCodePoint(Math.min(bytes.readUInt32BE(index * 4), 0x10ffff)),
    ).join(''),
};

const CHARSETS = new Map<string, Charset>([
  ['UTF-8', byNode('utf8')],
  ['US-ASCII', byNode('ascii')],
  ['ISO-8859-1', byNode('latin1')],
  ['UTF-16', UTF_16BE],
  ['UTF-16BE', UTF_16BE],
  ['UTF-16LE', UTF_16LE],
  ['UTF-32', UTF_32],
]);

function charsetNamed(name: string): Charset {
  const charset = CHARSETS.get(name.toUpperCase());
  if (charset) return charset;
  throw new UnshuffleError(
    'INVALID_PARAMETER_VALUE',
    `There is no charset ${name}. Use one of ${[...CHARSETS.keys()].join(', ')}.`,
  );
}

const isMarked = (name: string): boolean => name.toUpperCase() === 'UTF-16';

function malformed(name: string): UnshuffleError {
  return new UnshuffleError(
    'MALFORMED_CHARACTER_CODING',
    `A value does not fit the charset ${name}. Check the charset.`,
  );
}

export function encodeText(text: string, name: string): Buffer {
  const charset = charsetNamed(name);
  const bytes = charset.encode(text);
  if (charset.decode(bytes) !== text) throw malformed(name);
  return isMarked(name) && text ? charset.encode(BYTE_ORDER_MARK + text) : bytes;
}

export function decodeText(bytes: Buffer, name: string): string {
  const charset = isMarked(name) && UTF_16LE.decode(bytes).startsWith(BYTE_ORDER_MARK) ? UTF_16LE : charsetNamed(name);
  const text = charset.decode(bytes);
  if (!charset.encode(text).equals(bytes) || /\p{Surrogate}/u.test(text)) throw malformed(name);
  return isMarked(name) && text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text;
}
