// How the compiler follows a row type through a DataFrame's methods. Nothing here exists at run time.
import type { Value } from '../values/values.js';
import type { ColumnReads, Derived, NameOf, OperandType, Reads } from './column-types.js';
import type { Row } from './values/objects.js';

/**
 * The `this` of a method that checks names. Inferring `Known` here, and not using the class's `T`, keeps a DataFrame
 * covariant. The mapped type makes a generic `T` count as its constraint, where a check of it would never resolve.
 */
export interface Having<Known> {
  readonly '~row': { [Name in keyof Known]: Known[Name] } | NonNullable<unknown> | null | undefined;
}

/** `Checked` for a row type that lists its columns, and `Unchecked` for one that allows any, such as `Row`. */
export type IfTyped<Known, Checked, Unchecked> = string extends keyof Known
  ? Unchecked
  : [keyof Known] extends [never]
    ? Unchecked
    : Checked;

type Plain<Fields> = { [Name in keyof Fields]: Fields[Name] } & {};

type FieldOf<Struct, Path> = Path extends keyof NonNullable<Struct>
  ? NonNullable<Struct>[Path] | Extract<Struct, null>
  : Path extends `\`${infer Quoted}\``
    ? FieldOf<Struct, Quoted>
    : NonNullable<Struct> extends readonly unknown[] | ReadonlyMap<unknown, unknown>
      ? Value
      : Path extends `${infer Head extends keyof NonNullable<Struct> & string}.${infer Rest}`
        ? FieldOf<NonNullable<Struct>[Head] | Extract<Struct, null>, Rest>
        : never;

/** The values under a name, or `never` if there is no such column. What is before a dot may be any alias. */
type Lookup<Known, Name> = string extends Name
  ? Value
  : Name extends '*' | `${string}.*` | `_metadata${string}`
    ? Value
    : [FieldOf<Known, Name>] extends [never]
      ? Name extends `${string}.${infer Rest}`
        ? Lookup<Known, Rest>
        : never
      : FieldOf<Known, Name>;

type Missing<Known, Names> = IfTyped<
  Known,
  Names extends string ? ([Lookup<Known, Names>] extends [never] ? Names : never) : never,
  never
>;

/** What the compiler says was expected, in place of a column that is not there. */
export interface NoSuchColumn<Name> {
  readonly '~noSuchColumn': Name;
}

/** An argument's own type if the `Names` that it reads exist. Otherwise a type that it does not have. */
export type Check<Known, Argument, Names = Reads<Argument>> = [Missing<Known, Names>] extends [never]
  ? Argument
  : (keyof Known & string) | NoSuchColumn<Missing<Known, Names>>;

/** As `Check`, where a string is SQL text. */
export type CheckColumn<Known, Argument> = [Missing<Known, ColumnReads<Argument>>] extends [never]
  ? Argument
  : NoSuchColumn<Missing<Known, ColumnReads<Argument>>>;

export type CheckAll<Known, Items extends readonly unknown[]> = [Missing<Known, Reads<Items[number]>>] extends [never]
  ? Items
  : { [I in keyof Items]: Check<Known, Items[I]> };

interface Rules<Input> {
  nullable: Input | null;
  list: readonly NonNullable<Input>[];
  arithmetic: [Input] extends [number | null]
    ? number | null
    : [Input] extends [number | bigint | null]
      ? number | bigint | null
      : Value;
  // A `number` may be an INT, whose sum is a BIGINT. A `string` may be a DECIMAL, or text that is read as a DOUBLE.
  sum: (Input extends bigint ? bigint : Input extends number ? number | bigint : never) | Rules<Input>['ofText'] | null;
  avg: (Input extends bigint | number ? number : never) | Rules<Input>['ofText'] | null;
  ofText: Input extends string ? string | number : never;
}

type Evaluate<Known, Type> =
  Type extends Derived<infer Rule, infer Input>
    ? Rule extends keyof Rules<unknown>
      ? Rules<Evaluate<Known, Input>>[Rule]
      : [Lookup<Known, Input>] extends [never]
        ? Value
        : Lookup<Known, Input>
    : unknown extends Type
      ? Value
      : Type;

type Output<Known, Item> = Item extends readonly unknown[]
  ? Outputs<Known, Item>
  : NameOf<Item> extends '*'
    ? Known
    : string extends NameOf<Item>
      ? Row
      : { [Name in NameOf<Item>]: Evaluate<Known, OperandType<Item>> };

type Outputs<Known, Items, Done = unknown> = Items extends readonly [infer First, ...infer Rest]
  ? Outputs<Known, Rest, Done & Output<Known, First>>
  : Items extends readonly []
    ? Done
    : Done & Row;

/** The row that `select` gives. A column whose name the compiler cannot know makes it a row that allows any name. */
export type Selected<Known, Items, Before = unknown> = Plain<Outputs<Known, Items, Before>>;

export type WithColumns<Known, Added> = string extends keyof Added
  ? Row
  : Plain<Omit<Known, keyof Added> & { -readonly [Name in keyof Added]: Evaluate<Known, OperandType<Added[Name]>> }>;

type NamesIn<Item> = Item extends readonly (infer Each)[] ? NamesIn<Each> : Item extends string ? Item : never;

/** Dropping a Column may leave another of its name, from the other side of a join, so that one stays. */
export type Dropped<Known, Items extends readonly unknown[]> =
  string extends NamesIn<Items> ? Row : Plain<Omit<Known, NamesIn<Items>>>;

export type Renamed<Known, Renames extends Readonly<Record<string, string>>> = string extends
  | keyof Renames
  | Renames[keyof Renames]
  ? Row
  : Plain<{ [Name in keyof Known as Name extends keyof Renames ? Renames[Name] : Name]: Known[Name] }>;

export type Nullable<Fields> = { [Name in keyof Fields]: Fields[Name] | null };

/** The columns of both sides of a join, as its condition sees them. */
export type Both<Left, Right> = IfTyped<
  Left,
  IfTyped<
    Right,
    Plain<{
      [Name in keyof Left | keyof Right]:
        | (Name extends keyof Left ? Left[Name] : never)
        | (Name extends keyof Right ? Right[Name] : never);
    }>,
    Row
  >,
  Row
>;

type KeyNames<On> = On extends readonly (infer Each)[] ? Extract<Each, string> : Extract<On, string>;

/** A key's name must be on both sides. A condition may read either. */
export type CheckJoin<Left, Right, On> = [
  Missing<Left, KeyNames<On>> | Missing<Right, KeyNames<On>> | Missing<Both<Left, Right>, ColumnReads<On>>,
] extends [never]
  ? On
  : NoSuchColumn<
      Missing<Left, KeyNames<On>> | Missing<Right, KeyNames<On>> | Missing<Both<Left, Right>, ColumnReads<On>>
    >;

/** A side's columns, NULL too where the join may find it no match. A key takes its value from a side that is there. */
type Side<Fields, IsOptional extends boolean, Keys> = true extends IsOptional
  ? { [Name in keyof Fields]: Name extends Keys ? Fields[Name] : Fields[Name] | null }
  : Fields;

type IsOuter<How, Kept extends string> = How extends `${Kept | 'full' | 'outer'}${string}` ? true : false;

export type Joined<Left, Right, On, How, Otherwise> = [How] extends [`${string}${'semi' | 'anti'}`]
  ? IfTyped<Left, Plain<Left>, Otherwise>
  : IfTyped<
      Left,
      IfTyped<
        Right,
        Both<
          Side<Left, IsOuter<How, 'right'>, string extends KeyNames<On> ? never : KeyNames<On>>,
          Side<Right, IsOuter<How, 'left'>, string extends KeyNames<On> ? never : KeyNames<On>>
        >,
        Otherwise
      >,
      Otherwise
    >;

/** The row of `groupBy(...).sum('fare')` and its like, whose columns are named as `sum(fare)`. */
export type Summarized<
  Known,
  Keys,
  Name extends string,
  Rule extends string,
  Items extends readonly unknown[],
> = IfTyped<
  Known,
  Plain<
    Keys & {
      [Column in NamesIn<Items> as string extends Column ? string : `${Name}(${NameOf<Column>})`]: Evaluate<
        Known,
        Derived<Rule, Derived<'column', Column>>
      >;
    }
  >,
  Row
>;
