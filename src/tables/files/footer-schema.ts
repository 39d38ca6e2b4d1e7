import {
  arrayOf,
  BIGINT,
  BINARY,
  BOOLEAN,
  DATE,
  type DataType,
  DOUBLE,
  decimal,
  type Field,
  FLOAT,
  INT,
  mapOf,
  SMALLINT,
  STRING,
  structOf,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  TINYINT,
  VOID,
} from '../../values/types.js';

/** One row of DuckDB's `parquet_schema`: the nodes of a file's schema, parents first. */
export interface SchemaElement {
  readonly name: string;
  readonly physical: string | null;
  readonly repetition: string | null;
  readonly children: number | null;
  readonly converted: string | null;
  readonly duck: string | null;
}

export interface FooterColumn extends Field {
  /** The position of its first leaf among the file's column chunks. */
  readonly leaf: number;
  /** The DuckDB types of its leaves, with `INT96` for Spark's timestamps. */
  readonly leafTypes: readonly string[];
  /** The name of a type inside it that we cannot read. */
  readonly foreignType?: string | undefined;
}

const TYPES: Readonly<Record<string, DataType>> = {
  '"NULL"': VOID,
  BOOLEAN,
  TINYINT,
  SMALLINT,
  INTEGER: INT,
  BIGINT,
  UTINYINT: SMALLINT,
  USMALLINT: INT,
  UINTEGER: BIGINT,
  UBIGINT: decimal(20, 0),
  FLOAT,
  DOUBLE,
  VARCHAR: STRING,
  JSON: STRING,
  UUID: STRING,
  BLOB: BINARY,
  DATE,
  INT96: TIMESTAMP,
  'TIMESTAMP WITH TIME ZONE': TIMESTAMP,
  TIMESTAMPTZ_NS: TIMESTAMP,
  TIMESTAMP: TIMESTAMP_NTZ,
  TIMESTAMP_NS: TIMESTAMP_NTZ,
};

interface SchemaNode extends SchemaElement {
  readonly nodes: readonly SchemaNode[];
}

/** A file's columns in Spark's types. */
export function footerColumns(elements: readonly SchemaElement[]): FooterColumn[] {
  const rest = elements.values();
  const nextNode = (): SchemaNode => {
    const element = rest.next().value as SchemaElement;
    return { ...element, nodes: Array.from({ length: element.children ?? 0 }, nextNode) };
  };
  let leaves = 0;
  return nextNode().nodes.map((node) => {
    const leafTypes = leavesOf(node).map(leafTypeName);
    const foreignType = node.duck?.includes('VARIANT') ? 'VARIANT' : leafTypes.find((name) => !leafType(name));
    leaves += leafTypes.length;
    return { name: node.name, type: fieldType(node), leaf: leaves - leafTypes.length, leafTypes, foreignType };
  });
}

function leavesOf(node: SchemaNode): SchemaNode[] {
  return node.nodes.length === 0 ? [node] : node.nodes.flatMap(leavesOf);
}

function leafTypeName({ physical, converted, duck }: SchemaNode): string {
  if (physical === 'INT96') return 'INT96';
  // DuckDB would round such a decimal to a double.
  if (converted === 'DECIMAL' && duck === 'DOUBLE') return 'DECIMAL of over 38 digits';
  return (duck ?? 'unknown').replace(/\[\]$/, '');
}

function leafType(name: string): DataType | undefined {
  const [, precision, scale] = /^DECIMAL\((\d+),\s*(\d+)\)$/.exec(name) ?? [];
  return precision ? decimal(Number(precision), Number(scale)) : TYPES[name];
}

function fieldType(node: SchemaNode): DataType {
  return node.repetition === 'REPEATED' ? arrayOf(valueType(node)) : valueType(node);
}

/** Follows Parquet's rules for lists and maps, with those for the two-level lists of older writers. */
function valueType(node: SchemaNode): DataType {
  const [repeated] = node.nodes;
  if (!repeated) return leafType(leafTypeName(node)) ?? STRING;
  const [first, second] = repeated.nodes;
  if (node.converted?.startsWith('MAP') && first && second) return mapOf(fieldType(first), fieldType(second));
  if (node.converted !== 'LIST')
    return structOf(node.nodes.map((child) => ({ name: child.name, type: fieldType(child) })));
  const isElement = !first || second || repeated.name === 'array' || repeated.name === `${node.name}_tuple`;
  return arrayOf(isElement ? valueType(repeated) : fieldType(first));
}

/** Spark stores an interval as a plain integer, and names its type only in the schema that it adds to the footer. */
export function withSparkIntervals(columns: FooterColumn[], sparkSchema: string | undefined): FooterColumn[] {
  if (!sparkSchema?.includes('"interval ')) return columns;
  const { fields } = JSON.parse(sparkSchema) as { fields: { name: string; type: unknown }[] };
  return columns.map((column) => {
    const declared = fields.find((field) => field.name === column.name)?.type;
    const [, from, to = from] = /^interval (\w+)(?: to (\w+))?$/.exec(String(declared)) ?? [];
    if (!from) return column;
    const kind = from === 'year' || from === 'month' ? 'year_month_interval' : 'day_time_interval';
    return { ...column, type: { kind, from, to } as DataType };
  });
}
