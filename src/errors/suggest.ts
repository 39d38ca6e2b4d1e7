import { distance } from 'fastest-levenshtein';

/** A sentence, with a leading space, that offers the candidates nearest to a misspelt name. */
export function didYouMean(name: string, candidates: Iterable<string>, most = 3): string {
  const nearest = [...new Set(candidates)]
    .map((candidate) => ({ candidate, edits: distance(name.toLowerCase(), candidate.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits)
    .slice(0, most);
  return nearest.length === 0 ? '' : ` Did you mean ${nearest.map(({ candidate }) => `\`${candidate}\``).join(', ')}?`;
}
