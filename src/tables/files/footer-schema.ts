import { arrayOf, type DataType, type Field, mapOf, STRING, structOf } from '../../values/types.js';
import { leafType } from './leaf-types.js';
import { withLeafTypes } from './leaves.js';

/** One row of DuckDB's `parquet_schema`: the nodes of a file's schema, parents first. */
export interface SchemaElement {
  readonly name: string;
  readonly physical: string | null;
  readonly repetition: string | null;
  readonly children: number | null;
  readonly converted: string | null;
  readonly logical: string | null;
  readonly duck: string | null;
  readonly id: number | null;
}

export interface FooterColumn extends Field {
  /** The position of its first leaf among the file's column chunks. */
  readonly leaf: number;
  /** Names for `leafType`. */
  readonly leafTypes: readonly string[];
  readonly physicalTypes: readonly string[];
  /** The name of a type inside it that we cannot read. */
  readonly foreignType?: string | undefined;
}

/** Gives a column's leaves the types that its writer meant, where Parquet's own schema does not tell. */
export type Refinement = (column: string, leafTypes: readonly string[]) => readonly string[];

interface SchemaNode extends SchemaElement {
  readonly nodes: readonly SchemaNode[];
}

/** A file's columns in Spark's types. */
export function footerColumns(elements: readonly SchemaElement[], refine: Refinement): FooterColumn[] {
  const rest = elements.values();
  const nextNode = (): SchemaNode => {
    const element = rest.next().value as SchemaElement;
    return { ...element, nodes: Array.from({ length: element.children ?? 0 }, nextNode) };
  };
  let leaves = 0;
  return nextNode().nodes.map((node) => {
    const leafTypes = refine(node.name, leavesOf(node).map(leafTypeName));
    const physicalTypes = leavesOf(node).map(({ physical }) => physical ?? '');
    const foreignType = node.duck?.includes('VARIANT') ? 'VARIANT' : leafTypes.find((name) => !leafType(name));
    const type = withLeafTypes(fieldShape(node), (_, index) => leafType(leafTypes[index] ?? '')?.type ?? STRING);
    leaves += leafTypes.length;
    return { name: node.name, type, leaf: leaves - leafTypes.length, leafTypes, physicalTypes, foreignType };
  });
}

function leavesOf(node: SchemaNode): SchemaNode[] {
  return node.nodes.length === 0 ? [node] : node.nodes.flatMap(leavesOf);
}

/** DuckDB's name for the type, but for the differences that DuckDB does not keep. */
function leafTypeName({ physical, converted, logical, duck }: SchemaNode): string {
  const name = (duck ?? 'unknown').replace(/\[\]$/, '').replace(' WITH TIME ZONE', 'TZ').replaceAll('"', '');
  if (physical === 'INT96') return 'INT96';
  // DuckDB would round these.
  if (converted === 'DECIMAL' && name === 'DOUBLE') return 'DECIMAL of over 38 digits';
  if (name === 'TIMETZ' && logical?.includes('NanoSeconds')) return 'TIME in nanoseconds, adjusted to UTC';
  if (converted?.endsWith('_MILLIS') || logical?.includes('MilliSeconds')) return `${name}_MS`;
  if (converted === 'ENUM') return converted;
  if (physical !== 'FIXED_LEN_BYTE_ARRAY') return name;
  return name === 'FLOAT' ? 'FLOAT16' : name === 'BLOB' ? physical : name;
}

/** The lists, maps and structs of a type, with STRING for every leaf. */
function fieldShape(node: SchemaNode): DataType {
  return node.repetition === 'REPEATED' ? arrayOf(valueShape(node)) : valueShape(node);
}

/** Follows Parquet's rules for lists and maps, with those for the two-level lists of older writers. */
function valueShape(node: SchemaNode): DataType {
  const [repeated] = node.nodes;
  if (!repeated) return STRING;
  const [first, second] = repeated.nodes;
  if (node.converted?.startsWith('MAP') && first && second) return mapOf(fieldShape(first), fieldShape(second));
  if (node.converted !== 'LIST')
    return structOf(node.nodes.map((child) => ({ name: child.name, type: fieldShape(child) })));
  const isElement = !first || second || repeated.name === 'array' || repeated.name === `${node.name}_tuple`;
  return arrayOf(isElement ? valueShape(repeated) : fieldShape(first));
}
