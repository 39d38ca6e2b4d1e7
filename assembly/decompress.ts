// Each decoder says whether the input made exactly `size` bytes. None reads output that it has not written.
import { copyShort } from './cells';

function copyMatch(to: usize, distance: i32, length: i32): void {
  if (distance >= 16) inline.always(copyShort(to, to - distance, length));
  else if (distance >= 8) for (let i = 0; i < length; i += 8) store<u64>(to + i, load<u64>(to - distance + i));
  else for (let i = 0; i < length; i++) store<u8>(to + i, load<u8>(to - distance + i));
}

function copyLiteral(to: usize, from: usize, length: i32): void {
  if (length <= 128) inline.always(copyShort(to, from, length));
  else memory.copy(to, from, length);
}

export function decompressSnappy(input: usize, length: i32, output: usize, size: i32): bool {
  const inputEnd = input + length;
  const outputEnd = output + size;
  let at = input;
  let to = output;
  let stated: u32 = 0;
  for (let shift: u32 = 0; ; shift += 7) {
    if (at >= inputEnd || shift > 28) return false;
    const byte: u32 = load<u8>(at++);
    stated |= (byte & 127) << shift;
    if (byte < 128) break;
  }
  if (stated !== <u32>size) return false;
  while (at < inputEnd) {
    const tag: u32 = load<u8>(at);
    const following = load<u32>(at, 1);
    const kind = tag & 3;
    if (kind === 0) {
      let last = tag >> 2;
      at++;
      if (last >= 60) {
        at += last - 59;
        last = following & (u32.MAX_VALUE >> ((63 - last) << 3));
      }
      if (at >= inputEnd || last >= inputEnd - at || last >= outputEnd - to) return false;
      inline.always(copyLiteral(to, at, last + 1));
      at += last + 1;
      to += last + 1;
      continue;
    }
    const count = select<u32>(((tag >> 2) & 7) + 4, (tag >> 2) + 1, kind === 1);
    const far = select<u32>(following, following & 0xffff, kind === 3);
    const distance = select<u32>(((tag >> 5) << 8) | (following & 0xff), far, kind === 1);
    at += kind + 1 + <u32>(kind === 3);
    if (distance - 1 >= to - output || count > outputEnd - to) return false;
    inline.always(copyMatch(to, distance, count));
    to += count;
  }
  return at === inputEnd && to === outputEnd;
}

let cursor: usize = 0;

/** LZ4 goes on adding bytes to a length for as long as they are 255. */
function extendedLength(nibble: u32, end: usize): u64 {
  let length: u64 = nibble;
  for (let more = nibble === 15; more && cursor < end; cursor++) {
    length += load<u8>(cursor);
    more = load<u8>(cursor) === 255;
  }
  return length;
}

export function decompressLz4(input: usize, length: i32, output: usize, size: i32): bool {
  const inputEnd = input + length;
  const outputEnd = output + size;
  let to = output;
  cursor = input;
  while (cursor < inputEnd) {
    const token: u32 = load<u8>(cursor++);
    const literals = inline.always(extendedLength(token >> 4, inputEnd));
    if (literals > inputEnd - cursor || literals > outputEnd - to) return false;
    inline.always(copyLiteral(to, cursor, <i32>literals));
    cursor += <usize>literals;
    to += <usize>literals;
    if (inputEnd - cursor < 2) break;
    const distance: u32 = load<u16>(cursor);
    cursor += 2;
    const count = inline.always(extendedLength(token & 15, inputEnd)) + 4;
    if (distance - 1 >= to - output || count > outputEnd - to) return false;
    inline.always(copyMatch(to, distance, <i32>count));
    to += <usize>count;
  }
  return cursor === inputEnd && to === outputEnd;
}
