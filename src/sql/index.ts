export { cubeOf, groupingSets, rollupOf, sameSyntax } from './build/grouping.js';
export { calendarInterval } from './build/intervals.js';
export { literal } from './build/literals.js';
export { ascending, call, connect, LONGEST_PLAIN_CHAIN } from './build/operators.js';
export { errorAt } from './errors.js';
export { layoutClauses } from './layout-text.js';
export { checkExtent, NOT_CHILDREN } from './limits.js';
export {
  type Identifiers,
  identifierArguments,
  parseExpression,
  parseFunction,
  parseQuery,
  parseSchema,
  parseStatement,
  parseTableName,
  parseType,
} from './parse.js';
export { nameSql, quoteIdentifier, quoteString, typeSql } from './quote.js';
export { isCompleteScript, isQueryText, splitStatements } from './script.js';
