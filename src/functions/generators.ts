import type { Documentation } from './definition.js';

/** A function that gives rows. Analysis turns each into a plan node, so the catalogue only lists them. */
export type GeneratorFunction = Documentation & { readonly kind: 'generator' };

function generator(name: string, parameters: string, summary: string): GeneratorFunction {
  return { kind: 'generator', name, usage: `${name}(${parameters})`, summary };
}

function withOuter(name: string, parameters: string, summary: string): GeneratorFunction[] {
  const outer = `As ${name}, but one row of NULLs for an empty or NULL input.`;
  return [generator(name, parameters, summary), generator(`${name}_outer`, parameters, outer)];
}

export const GENERATORS: readonly GeneratorFunction[] = [
  ...withOuter('explode', 'array or map', 'A row for each element or entry.'),
  ...withOuter('posexplode', 'array or map', 'A row for each element or entry, with its position from 0.'),
  ...withOuter('inline', 'array of structs', 'A row for each struct, with a column for each field.'),
  generator('stack', 'n, value, ...', 'The values, arranged in n rows.'),
  generator('json_tuple', 'json, key, ...', 'One row, with the text of each key of a JSON object.'),
];
