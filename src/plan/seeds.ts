import { randomInt } from 'node:crypto';

/** For what draws random values and was given no seed. */
export function newSeed(): number {
  return randomInt(2 ** 48 - 1);
}

/** Gives each place in a query that draws, and names no seed, one of its own. Analysing it again gives the same ones. */
export class Seeds {
  readonly #base: bigint;
  readonly #given = new Map<object, bigint>();

  constructor(base = BigInt(newSeed())) {
    this.#base = base;
  }

  of(place: object): bigint {
    const seed = this.#given.get(place) ?? BigInt.asIntN(64, this.#base * 1_000_003n + BigInt(this.#given.size));
    this.#given.set(place, seed);
    return seed;
  }
}
