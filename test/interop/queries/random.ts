/** Choices that are the same on every run with one seed. */
export function seededChoices(seed) {
  let state = seed;
  const below = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  const pick = (choices) => choices[below(choices.length)];
  return {
    below,
    pick,
    chance: (percent) => below(100) < percent,
    either: (...makers) => pick(makers)(),
    several: (most, make) => Array.from({ length: 1 + below(most) }, make),
  };
}
