import { duckType, quoteText } from '../../../duckdb/sql-text.js';
import { unsupported } from '../../../errors/error.js';
import { lambda, once, raise, when } from '../../../functions/sql.js';
import {
  arrayOf,
  BOOLEAN,
  type DataType,
  isNested,
  mapOf,
  type Schema,
  STRING,
  sameName,
  structOf,
} from '../../../values/types.js';
import { groupsBy } from '../../partition-groups.js';
import { shown } from '../content.js';
import { numberSpellings, PLAIN } from '../numbers.js';
import type { TextOptions } from '../options.js';
import { matches, type Spelling, TEXT } from '../spelling.js';
import { declaredSpelling, type Probe, valueSql } from '../survey.js';
import { asWritten } from './long-numbers.js';

const MAX_KEYS = 5000;

/** What DuckDB's `json_group_structure` says of a value: a type's name, an array's element, or an object's members. */
export type Structure = string | readonly Structure[] | { readonly [key: string]: Structure };

export type Spellings = ReadonlyMap<Probe, Spelling>;

/** A place in the records. */
interface Place {
  readonly name: string;
  /** One for each way in which the keys that lead here are spelt. */
  readonly structures: readonly Structure[];
  readonly declared: DataType | undefined;
  /** SQL for the first result that is not NULL of `pick`, among a record's texts at this place. */
  first(pick: (text: string) => string): string;
}

/** How the text at a place becomes a value, once its probes have their spellings. */
interface Conversion {
  readonly probes: readonly Probe[];
  type(spellings: Spellings): DataType;
  sql(text: string, spellings: Spellings): string;
}

interface Member {
  readonly name: string;
  readonly conversion: Conversion;
  /** Picks its text from those of all the object's keys. */
  text(texts: string): string;
}

const isObject = (structure: Structure): structure is Record<string, Structure> =>
  typeof structure === 'object' && !Array.isArray(structure);

const probeAt = ({ name, first }: Place, spellings: Probe['spellings']): Probe => ({
  name,
  spellings,
  find: (test) => first((text) => when(test(text), text)),
});

/** Spark refuses a repeated key when it infers, and otherwise takes the last value where DuckDB would take the first. */
function distinctKeysAt(place: Place): Probe {
  const repeats = (object: string): string =>
    once(`TRY(json_keys(${object}))`, (keys) => `list_unique(${keys}) < len(${keys})`);
  return probeAt(place, {
    name: 'distinct keys',
    type: STRING,
    read: (object) => when(repeats(object), 'NULL', object),
    fault: (object) => `${shown(object)} in \`${place.name}\` has a key twice. Correct it, or read it as STRING.`,
  });
}

/** An object's members, and SQL for the list of its keys' texts. Keys that differ only in case make one member. */
export function membersOf(
  place: Omit<Place, 'declared' | 'first'>,
  declared: Schema | undefined,
  options: TextOptions,
  first: (pick: (texts: string) => string, textsOf: (object: string) => string) => string,
): { members: Member[]; textsOf(object: string): string } {
  const entries = place.structures.filter(isObject).flatMap((structure) => Object.entries(structure));
  if (!declared && entries.length > MAX_KEYS) {
    const advice = 'Give a schema, with a MAP where the keys are data.';
    throw unsupported(`Inferring over ${MAX_KEYS} keys of ${place.name || 'the records'}`, advice);
  }
  const fields: readonly { name: string; type?: DataType }[] =
    declared ??
    groupsBy(entries, ([key]) => key.toLowerCase())
      .map(([[name]]) => ({ name }))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  const keys: string[] = [];
  const textsOf = (object: string): string => {
    const pointers = keys.map((key) => quoteText(`/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`));
    return `TRY(json_extract_string(${object}, [${pointers.join(', ')}]::VARCHAR[]))`;
  };
  const members = fields.map(({ name, type }): Member => {
    const spelt = entries.filter(([key]) => sameName(key, name));
    const positions = [...new Set(spelt.length > 0 ? spelt.map(([key]) => key) : [name])].map((key) => keys.push(key));
    const path = place.name ? `${place.name}.${name}` : name;
    const text = (texts: string): string => {
      const all = positions.map((position) => `${texts}[${position}]`).join(', ');
      if (positions.length === 1) return all;
      const clash = raise(
        'COLUMN_ALREADY_EXISTS',
        'A record has `{}` twice, in different case. Rename one.',
        quoteText(path),
      );
      return when(`list_count([${all}]) > 1`, clash, `coalesce(${all})`);
    };
    const conversion = conversionAt(
      {
        name: path,
        structures: spelt.map(([, structure]) => structure),
        declared: type,
        first: (pick) => first((texts) => once(text(texts), pick), textsOf),
      },
      options,
    );
    return { name, conversion, text };
  });
  return { members, textsOf };
}

function structAt(place: Place, fields: Schema | undefined, options: TextOptions): Conversion {
  const { members, textsOf } = membersOf(place, fields, options, (pick, texts) =>
    place.first((object) => once(texts(object), pick)),
  );
  return {
    probes: [distinctKeysAt(place), ...members.flatMap(({ conversion }) => conversion.probes)],
    type: (spellings) => structOf(members.map(({ name, conversion }) => ({ name, type: conversion.type(spellings) }))),
    sql(object, spellings) {
      const struct = once(textsOf(object), (texts) => {
        const values = members.map(
          ({ name, conversion, text }) =>
            `${quoteText(name)}: ${once(text(texts), (own) => conversion.sql(own, spellings))}`,
        );
        return `{${values.join(', ')}}`;
      });
      return when(`${object} IS NOT NULL`, struct);
    },
  };
}

/** The elements of an array, or the values of a map. */
function itemsAt(place: Place, path: string, declared: DataType | undefined, options: TextOptions): Conversion {
  const each = (text: string, pick: (item: string) => string): string =>
    `list_transform(TRY(json_extract_string(${text}, '${path}')), ${lambda(pick)})`;
  const structures = place.structures.flatMap((structure) =>
    typeof structure === 'string' ? [] : Object.values(structure),
  );
  const first: Place['first'] = (pick) => place.first((text) => `list_any_value(${each(text, pick)})`);
  const item = conversionAt({ name: place.name, structures, declared, first }, options);
  return { ...item, sql: (text, spellings) => each(text, (own) => item.sql(own, spellings)) };
}

function arrayAt(place: Place, element: DataType | undefined, options: TextOptions): Conversion {
  const items = itemsAt(place, '$[*]', element, options);
  return { ...items, type: (spellings) => arrayOf(items.type(spellings)) };
}

function nestedAt(
  place: Place,
  type: DataType & { kind: 'struct' | 'array' | 'map' },
  options: TextOptions,
): Conversion {
  if (type.kind === 'struct') return structAt(place, type.fields, options);
  if (type.kind === 'array') return arrayAt(place, type.element, options);
  if (type.key.kind !== 'string')
    throw unsupported('Reading JSON as a map whose keys are not STRING', 'Use STRING keys.');
  const values = itemsAt(place, '$.*', type.value, options);
  return {
    probes: [distinctKeysAt(place), ...values.probes],
    type: (spellings) => mapOf(STRING, values.type(spellings)),
    sql: (text, spellings) => `map(json_keys(${text}), ${values.sql(text, spellings)})`,
  };
}

function scalarSpellings({ declared }: Place, kinds: readonly Structure[], options: TextOptions): Probe['spellings'] {
  if (declared?.kind === 'binary')
    return { name: 'base64', type: declared, read: (text) => `TRY(from_base64(${text}))` };
  if (declared?.kind === 'timestamp' && !options.text('timestampFormat')) {
    const written = declaredSpelling(declared, options);
    const ofSeconds = (text: string): string => `make_timestamptz(${text}::BIGINT * 1000000)`;
    return {
      ...written,
      read: (text) => when(matches(text, String.raw`-?\d{1,12}`), ofSeconds(text), written.read(text)),
    };
  }
  if (declared) return declaredSpelling(declared, options);
  if (kinds.length === 0 || options.flag('primitivesAsString')) return TEXT;
  if (kinds.every((kind) => kind === 'BOOLEAN')) return declaredSpelling(BOOLEAN, options);
  if (!kinds.every((kind) => typeof kind === 'string' && /INT$|^DOUBLE$/.test(kind))) return TEXT;
  return (samples) => numberSpellings(PLAIN, samples).filter(({ type }) => type.kind !== 'int');
}

/** As in Spark, a place that holds different kinds of value is text. */
function conversionAt(place: Place, options: TextOptions): Conversion {
  const { declared } = place;
  if (declared && isNested(declared)) {
    const opening = declared.kind === 'array' ? '[' : '{';
    const read = (text: string): string => when(`prefix(${text}, '${opening}') AND json_valid(${text})`, text);
    // Blank text is NULL to a number, but here it is a misfit like any other string.
    const first: Place['first'] = (pick) => place.first((text) => pick(when(`trim(${text}) = ''`, `'""'`, text)));
    const nested = nestedAt(place, declared, options);
    return {
      ...nested,
      probes: [probeAt({ ...place, first }, { name: duckType(declared), type: declared, read }), ...nested.probes],
    };
  }
  const kinds = place.structures.filter((structure) => structure !== 'NULL');
  if (!declared && kinds.length > 0 && kinds.every(Array.isArray)) return arrayAt(place, undefined, options);
  if (!declared && kinds.length > 0 && kinds.every(isObject)) return structAt(place, undefined, options);
  const first: Place['first'] = (pick) => place.first((text) => once(asWritten(text), pick));
  const probe = probeAt({ ...place, first }, scalarSpellings(place, kinds, options));
  return {
    probes: [probe],
    type: (spellings) => (spellings.get(probe) ?? TEXT).type,
    sql: (text, spellings) => once(asWritten(text), (written) => valueSql(written, spellings.get(probe) ?? TEXT)),
  };
}
