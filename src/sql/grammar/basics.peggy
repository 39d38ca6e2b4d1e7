// What every other file uses: the start rules, tokens, names and plain values.
//
// A literal matches whole tokens: "GROUP BY" is two words in any case. No two alternatives may both get as far as the
// same nested expression or query, or parsing would take exponential time.

{{
import { asOfVersion } from '../../plan/syntax/query.js';
import { BOOLEAN, STRING, VOID, arrayOf, mapOf, structOf } from '../../values/types.js';
import { cubeOf, groupingSets, productOf, rollupOf } from '../build/grouping.js';
import { intervalType, rangeInterval, textInterval, unitNamed, unitsInterval } from '../build/intervals.js';
import { literal, numberLiteral, stringValue, typedLiteral } from '../build/literals.js';
import { call, chain, connect, membersOf, negateIf } from '../build/operators.js';
import { organize, sample, setOperations, withTables } from '../build/queries.js';
import { functionDefinition, functionName } from '../build/routines.js';
import { createTable, ifExistsOf, mergeClauses, refuseNestedNotes, setCommand, toOptions, toProperties } from '../build/statements.js';
import { namedType } from '../build/types.js';
import { errorAt, refuse } from '../errors.js';
}}

{
  const { sql, tokens, positionOf, queryParentheses, questionMarks } = options;

  /** The first token of the current match, and its place. */
  const token = () => tokens[offset()];
  const here = () => positionOf(offset());
  const words = () => tokens.slice(offset(), range().end).map(({ key }) => key).join(' ');

  function sourceText() {
    const { start, end } = range();
    const last = tokens[end - 1];
    return start === end ? '' : sql.slice(tokens[start].offset, last.end ?? last.offset + last.text.length);
  }

  /** What a SELECT with no FROM reads. */
  const oneRow = () => ({ kind: 'select', items: [], ordinals: true });
  const applyAll = (first, steps) => steps.reduce((result, step) => step(result), first);
}

WholeStatement = query:WholeQuery { return { kind: 'query', query }; } / Command
WholeQuery = inspection:Inspection { return { kind: 'inspection', inspection }; } / !(With ("INSERT" / AtRowChange)) @Query
WholeExpression = NamedExpression
WholeType = Type
WholeSchema = type:StructType !. { return type.fields; } / SchemaField|1.., ","|
SchemaField = name:Name ":"? type:Type notes:FieldNotes { return notes.notNull ? { name, type, notNull: true } : { name, type }; }
WholeName = QualifiedName

Word = &{ return token()?.kind === 'word'; } . { return token().key; }

Name "a name"
  = "<quotedName>" { return token().text.slice(1, -1).replaceAll('``', '`'); }
  / Word {
      const { text } = token();
      if (/^\w+$/.test(text)) return text;
      throw errorAt('INVALID_IDENTIFIER', `Put this name in backquotes: \`${text}\`.`, here());
    }

QualifiedName = Name|1.., "."|

Names = "(" @Name|1.., ","| ")"

// Spark reserves almost no word. One that starts a clause is an alias only where nothing could follow it as a clause.
BareAlias = !ClauseWord @Name / !JoinWord @Name &("," / "FROM" / ")" / !.)

JoinWord
  = "ANTI" / "CROSS" / "EXCEPT" / "FULL" / "INNER" / "INTERSECT" / "JOIN" / "LATERAL" / "LEFT" / "MINUS" / "NATURAL"
  / "ON" / "RIGHT" / "SEMI" / "UNION" / "USING"

ClauseWord
  = JoinWord / "AS" / "FROM" / "WHERE" / "GROUP" / "HAVING" / "WINDOW" / "ORDER" / "SORT" / "CLUSTER" / "DISTRIBUTE"
  / "LIMIT" / "OFFSET" / "SELECT" / "INSERT" / "PIVOT" / "UNPIVOT" / "TABLESAMPLE" / "FOR" / "AND" / "OR"

// Adjacent strings are one string.
Text "a string" = parts:("<string>" { return stringValue(token().text); })+ { return parts.join(''); }

NumberText "a number" = sign:"-"? digits:("<number>" { return token().text; }) { return sign ? `-${digits}` : digits; }

Quantity "a number" = text:NumberText &{ return Number.isFinite(Number(text)); } { return Number(text); }

Count "a whole number" = count:Quantity &{ return Number.isSafeInteger(count) && count >= 0; } { return count; }

RawText = .* { return sourceText(); }

// Which parentheses hold a query was settled before parsing, in brackets.ts.
AtSubquery = &{ return queryParentheses.has(offset()); }
Subquery = AtSubquery "(" @Query ")"
Open = !AtSubquery "("
