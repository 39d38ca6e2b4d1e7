export { cubeOf, groupingSets, rollupOf, sameSyntax } from './build/grouping.js';
export { literal } from './build/literals.js';
export { ascending, call, connect, LONGEST_PLAIN_CHAIN } from './build/operators.js';
export { errorAt } from './errors.js';
export { layoutClauses } from './layout-text.js';
export { checkExtent } from './limits.js';
export { parseExpression, parseQuery, parseSchema, parseStatement, parseTableName, parseType } from './parse.js';
export { nameSql, quoteIdentifier, quoteString, typeSql } from './quote.js';
export { isCompleteScript, isQueryText, splitStatements } from './script.js';
