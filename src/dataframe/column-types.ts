// What the compiler knows of a Column: its name, its values and the names that it reads. Nothing here exists at run time.
import type { Value } from '../values/values.js';
import type { Column } from './column.js';

/** Stands for a type of value until the DataFrame is known. `Evaluate` in row-types.ts works it out. */
export interface Derived<Rule extends string, Input> {
  readonly '~rule': Rule;
  readonly '~input': Input;
}

/** A name that is only known to be a `string` cannot be checked. */
type Literal<Name> = Name extends string ? (string extends Name ? never : Name) : never;

/** The names that an argument reads, where a string is a constant. */
export type ColumnReads<Argument> =
  Argument extends Column<string, unknown, infer Names>
    ? Literal<Names>
    : Argument extends readonly (infer Item)[]
      ? Item extends Column<string, unknown, infer Names>
        ? Literal<Names>
        : never
      : never;

/** The names that an argument reads, where a string is a column's name. */
export type Reads<Argument> =
  ColumnReads<Argument> | Literal<Argument extends readonly (infer Item)[] ? Item : Argument>;

type HasTenCharacters<Text, Seen extends 0[] = []> = Seen['length'] extends 10
  ? true
  : Text extends `${infer _First}${infer Rest}`
    ? HasTenCharacters<Rest, [...Seen, 0]>
    : false;

/** A whole number of ten digits may be a BIGINT. */
type NumberType<N extends number> = number extends N
  ? number | bigint
  : HasTenCharacters<Exclude<`${N}`, `${string}.${string}`>> extends false
    ? number
    : number | bigint;

/** The values of an argument, where a string is a constant. */
export type ConstantType<Argument> =
  Argument extends Column<string, infer Type, string>
    ? Type
    : Argument extends number
      ? NumberType<Argument>
      : Argument extends string | Date
        ? string
        : Argument extends boolean
          ? boolean
          : Argument extends bigint
            ? bigint
            : Argument extends null
              ? null
              : Value;

/** The values of an argument, where a string is a column's name. */
export type OperandType<Argument> = Argument extends string ? Derived<'column', Argument> : ConstantType<Argument>;

type Unquoted<Name extends string> = Name extends `\`${infer Inner}\``
  ? Inner
  : Name extends `${string}.${infer Rest}`
    ? Unquoted<Rest>
    : Name;

/** The name that an argument of `select` has in the result, or `string` if the engine makes one up. */
export type NameOf<Argument> =
  Argument extends Column<infer Name, unknown, string>
    ? Name
    : Argument extends string
      ? Argument extends `${string}.*`
        ? string
        : Unquoted<Argument>
      : string;

/** The Column that `col` makes of its argument. */
export type Reference<Argument> = Column<NameOf<Argument>, OperandType<Argument>, Reads<Argument>>;

type KeywordType<Keyword> = Keyword extends 'bigint' | 'long'
  ? bigint
  : Keyword extends 'tinyint' | 'byte' | 'smallint' | 'short' | 'int' | 'integer' | 'float' | 'real' | 'double'
    ? number
    : Keyword extends 'boolean'
      ? boolean
      : Keyword extends 'binary'
        ? Uint8Array
        : Keyword extends 'string' | 'date' | `${'timestamp' | 'decimal' | 'numeric' | 'varchar' | 'interval'}${string}`
          ? string
          : Value;

/** The values of a SQL type, given as text. */
export type SqlType<Text> = Text extends string ? KeywordType<Lowercase<Text>> | null : Value;
