/** A 64-bit integer that wraps around and is changed in place. Arithmetic on bigints takes several times as long. */
export class Word64 {
  low = 0;
  high = 0;

  static of(value: bigint): Word64 {
    return new Word64().set(Number(BigInt.asIntN(32, value)), Number(BigInt.asIntN(32, value >> 32n)));
  }

  set(low: number, high: number): this {
    this.low = low | 0;
    this.high = high | 0;
    return this;
  }

  add({ low, high }: Word64): this {
    const sum = (this.low + low) | 0;
    return this.set(sum, this.high + high + (sum >>> 0 < low >>> 0 ? 1 : 0));
  }

  multiply({ low, high }: Word64): this {
    const a0 = this.low & 0xffff;
    const a1 = this.low >>> 16;
    const b0 = low & 0xffff;
    const b1 = low >>> 16;
    const first = (Math.imul(a1, b0) + (Math.imul(a0, b0) >>> 16)) | 0;
    const second = (Math.imul(a0, b1) + (first & 0xffff)) | 0;
    const carried = Math.imul(a1, b1) + (first >>> 16) + (second >>> 16);
    return this.set(Math.imul(this.low, low), carried + Math.imul(this.high, low) + Math.imul(this.low, high));
  }

  xor(low: number, high: number): this {
    return this.set(this.low ^ low, this.high ^ high);
  }

  /** To the left, by 1 to 31 bits. */
  rotate(by: number): this {
    const { low, high } = this;
    return this.set((low << by) | (high >>> (32 - by)), (high << by) | (low >>> (32 - by)));
  }
}
