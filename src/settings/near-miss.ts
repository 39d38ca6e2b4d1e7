import { distance } from 'fastest-levenshtein';

const letters = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, '');
const sorted = (text: string): string => [...text].sort().join('');

/** Case and punctuation do not count, and a longer name allows more slips. Two letters swapped are one slip. */
function isTypo(given: string, name: string): boolean {
  const [a, b] = [letters(given), letters(name)];
  if (Math.abs(a.length - b.length) > 3) return false;
  const allowed = b.length >= 20 ? 3 : b.length >= 10 ? 2 : b.length >= 5 ? 1 : 0;
  const edits = distance(a, b);
  return edits <= allowed || (edits === 2 && sorted(a) === sorted(b));
}

/** As in `spark.sql.partitionOverwriteMode`. A plain word, such as `partitions`, is left to its user. */
function lacksParts(given: string, name: string): boolean {
  const [some, all] = [given.toLowerCase().split('.'), name.split('.')];
  const last = all.pop() ?? '';
  if (some.pop() !== last.toLowerCase() || !(/[A-Z]/.test(last) || some[0] === all[0])) return false;
  return some.every((part) => all.some((other) => other.toLowerCase() === part));
}

/** The known name that an unknown one was most likely meant to be, if any is near enough. */
export function misspelt(given: string, known: readonly string[]): string | undefined {
  const edits = (name: string): number => distance(letters(given), letters(name));
  const typos = known.filter((name) => isTypo(given, name)).sort((a, b) => edits(a) - edits(b));
  return typos[0] ?? known.find((name) => lacksParts(given, name));
}
