import type { Operator } from '../../../plan/explanation.js';

interface Parsed {
  readonly name: string;
  detail: string;
  readonly children: Parsed[];
  /** Where its name starts in its line. */
  readonly column: number;
}

/** Lines that only say how Spark runs the operators beneath them. */
const WRAPPER =
  /^(AdaptiveSparkPlan|==|WholeStageCodegen|InputAdapter|ColumnarToRow|(Result|Shuffle|Broadcast|TableCache)QueryStage)$/;

export function withoutWrappers(operator: Operator): Operator[] {
  if (operator.detail === 'Initial Plan ==') return [];
  const children = operator.children.flatMap(withoutWrappers);
  return WRAPPER.test(operator.name) && children.length > 0 ? children : [{ ...operator, children }];
}

/** The operators whose rows this one reads. Spark prints subqueries among them. */
export const inputsOf = ({ children }: Operator): Operator[] =>
  children.filter(({ name }) => !name.includes('Subquery'));

export const isJoin = ({ name }: Operator): boolean => name.endsWith('Join');

export const descendants = (operator: Operator): Operator[] => [operator, ...inputsOf(operator).flatMap(descendants)];

/** Reads the tree that Spark prints. Details keep Spark's ids, as in `key#12L`, by which columns can be traced. */
export function parsePlan(text: string): Operator {
  const top: Parsed = { name: '', detail: '', children: [], column: -1 };
  const path = [top];
  for (const line of text
    .replace(/^== Physical Plan ==\n/, '')
    .trimEnd()
    .split('\n')) {
    const previous = path.at(-1) ?? top;
    // The root has no branch, nor has the first line under a heading such as `== Final Plan ==`.
    const branch = (previous === top || previous.name === '==' ? /^[ :]*/ : /^[ :]*[+:]- /).exec(line)?.[0];
    if (branch === undefined) {
      previous.detail += `\n${line}`;
      continue;
    }
    const [, name = '', detail = ''] = /^(?:\*\(\d+\) )?!?(==|\w*) ?(.*)$/s.exec(line.slice(branch.length)) ?? [];
    const operator: Parsed = { name, detail, children: [], column: branch.length - Number(name === '==') };
    while ((path.at(-1) ?? top).column >= operator.column) path.pop();
    path.at(-1)?.children.push(operator);
    path.push(operator);
  }
  const plain = ({ name, detail, children }: Parsed): Operator => ({ name, detail, children: children.map(plain) });
  return withoutWrappers(plain(top.children[0] ?? top))[0] as Operator;
}

export const withoutIds = (text: string): string => text.replace(/(?<=[\p{L}\w)`])#\d+L?/gu, '');

/** `parquet spark_catalog.db.t[a#1,b#2] Batched: true, ...` in its parts. A folder is named by its path. */
export function scanParts({ detail }: Operator) {
  const [, format = '', table = '', columns = '', rest = ''] =
    /^(\w+) (.*?)\[(.*?)\] (Batched: .*)$/s.exec(detail) ?? [];
  const facts = new Map(
    rest
      .split(/, (?=(?:Bucketed|\w+Filters|Pushed\w+|Format|Location|ReadSchema|SelectedBucketsCount): )/)
      .map((fact) => [fact.slice(0, fact.indexOf(':')), fact.slice(fact.indexOf(':') + 2)]),
  );
  const folder = /\[(?:file:)?([^,\]]*)/.exec(facts.get('Location') ?? '')?.[1] ?? '';
  return { format, table, name: table.replace(/^spark_catalog\.(default\.)?/, '') || folder, columns, facts };
}

function scanDetail(scan: Operator): string {
  const { format, name, columns, facts } = scanParts(scan);
  if (format === '') return scan.detail;
  const shown = ['PartitionFilters', 'PushedFilters', 'Bucketed', 'SelectedBucketsCount'].flatMap((key) => {
    const value = facts.get(key);
    return value === undefined || value === '[]' || value === 'true' || value === 'false' ? [] : [`${key}: ${value}`];
  });
  return `${format} ${name} [${columns}] ${shown.join(', ')}`.trimEnd();
}

/** Takes out what only Spark's own developers read. */
export function tidy(operator: Operator): Operator {
  const { name, children } = operator;
  const detail = (name === 'FileScan' ? scanDetail(operator) : name === 'BroadcastExchange' ? '' : operator.detail)
    .replace(/(, ENSURE_REQUIREMENTS)?, \[(plan_)?id=#?\d+\]$/, '')
    .replace(/(?<=\]), (true|false), 0$|(?<=Build(Left|Right).*), false$/, '');
  return { ...operator, detail: withoutIds(detail), children: children.map(tidy) };
}
