// Expressions, from the operators that bind least to those that bind most.

NamedExpression
  = input:Expression names:ExpressionAlias? { return names ? { kind: 'alias', input, names, at: here() } : input; }

ExpressionAlias = "AS"? @Names / name:("AS" @Name / BareAlias) { return [name]; }

Expressions = Expression|1.., ","|

Expression = tests:Conjunction|1.., "OR"| { return connect('or', tests); }

Conjunction = tests:Negation|1.., "AND"| { return connect('and', tests); }

Not = "NOT" / "!"

Negation = nots:(Not !AfterName)* test:Predicate { return nots.reduce((inner) => call('not', [inner], here()), test); }

Predicate = value:Comparison test:Test? { return test ? test(value) : value; }

// Each test gives a function of the value before it.
Test
  = not:Not? test:NegatableTest { return (value) => negateIf(not, test(value)); }
  / not:Not? name:LikeName any:("ALL" { return false; } / ("ANY" / "SOME") { return true; }) "(" patterns:Expressions ")" {
      const at = here();
      return (value) => connect(any ? 'or' : 'and', patterns.map((pattern) => negateIf(not, call(name, [value, pattern], at))));
    }
  / "IS" not:Not? ("NULL" / "UNKNOWN") { const at = here(); return (value) => call(not ? 'isnotnull' : 'isnull', [value], at); }
  / "IS" not:Not? truth:Truth { return (value) => negateIf(not, call('<=>', [value, truth], truth.at)); }
  / "IS" not:Not? "DISTINCT FROM" other:Comparison { return (value) => negateIf(!not, call('<=>', [value, other], other.at)); }

NegatableTest
  = "BETWEEN" low:Comparison "AND" high:Comparison { const at = here(); return (value) => call('between', [value, low, high], at); }
  / "IN" query:Subquery { const at = here(); return (value) => ({ kind: 'subquery', test: 'in', values: membersOf(value), query, at }); }
  / "IN" Open list:Expressions ")" { const at = here(); return (value) => call('in', [value, ...list], at); }
  / ("RLIKE" / "REGEXP") pattern:Comparison { const at = here(); return (value) => call('rlike', [value, pattern], at); }
  / name:LikeName !(("ALL" / "ANY" / "SOME") "(") pattern:Comparison escape:("ESCAPE" @StringLiteral)|0..1| {
      const at = here();
      return (value) => call(name, [value, pattern, ...escape], at);
    }

LikeName = ("LIKE" / "ILIKE") { return token().key.toLowerCase(); }

Comparison = first:BitOr rest:(ComparisonOperator BitOr)* { return chain(first, rest); }
BitOr = first:BitXor rest:(&"|" @Operator @BitXor)* { return chain(first, rest); }
BitXor = first:BitAnd rest:(&"^" @Operator @BitAnd)* { return chain(first, rest); }
BitAnd = first:Shift rest:(&"&" @Operator @Shift)* { return chain(first, rest); }
Shift = first:Sum rest:(ShiftOperator Sum)* { return chain(first, rest); }
Sum = first:Product rest:(&("+" / "-" / "||") @Operator @Product)* { return chain(first, rest); }
Product = first:Unary rest:(&("*" / "/" / "%" / "DIV") @Operator @Unary)* { return chain(first, rest); }

Operator = . { return { symbol: token().key, at: here() }; }

ComparisonOperator = &("=" / "==" / "<=>" / "<>" / "!=" / "<" / "<=" / ">" / ">=" / "!<" / "!>") @Operator

// `>>` is two tokens, because it also closes ARRAY<ARRAY<INT>>.
ShiftOperator = ("<<" / "> > >" / "> >") { return { symbol: words().replaceAll(' ', ''), at: here() }; }

Unary = signs:Sign* operand:Postfix { return signs.reduceRight((inner, name) => call(name, [inner], here()), operand); }

Sign = "-" !"<number>" { return 'negative'; } / "+" { return 'positive'; } / "~" { return '~'; }

Postfix = first:Primary steps:Suffix* { return applyAll(first, steps); }

Suffix
  = "[" key:Expression "]" { const at = here(); return (input) => ({ kind: 'subscript', input, key, at }); }
  / "." field:Name { const at = here(); return (input) => ({ kind: 'subscript', input, key: literal(field, STRING), at }); }
  / "::" type:Type { const at = here(); return (input) => ({ kind: 'cast', input, type, mode: 'ansi', at }); }
  / ":" Name { refuse('Reading a VARIANT with `:`', here(), 'Use get_json_object.'); }
  / Collation

Primary
  = Literal
  / Parameter
  / query:Subquery { return { kind: 'subquery', test: 'scalar', values: [], query, at: here() }; }
  / Open items:RowItem|1.., ","| ")" {
      return items.length === 1 && items[0].kind !== 'alias' ? items[0] : call('struct', items, here());
    }
  / "EXISTS" query:Subquery { return { kind: 'subquery', test: 'exists', values: [], query, at: here() }; }
  / Case
  / Star
  / FunctionCall
  / ColumnName

RowItem = input:Expression name:("AS" @Name)? { return name === null ? input : { kind: 'alias', input, names: [name], at: here() }; }

// No expression starts with one of these, so a keyword before it is the name of a column.
AfterName = "," / "FROM" / ")" / "." / "AS" / ComparisonOperator / "/" / "%" / "||" / !.

// These could also start an expression, but are far likelier to follow a column named `from` or `when`.
AfterClauseWord = "+" / "-" / "*" / "IS" / "IN" / "LIKE" / "BETWEEN" / "AND" / "OR" / "ASC" / "DESC" / "ORDER BY" / "LIMIT" / "HAVING"

ColumnName
  = (!("FROM" / "SELECT" / "CASE" / "WHEN") / &(. AfterName) / &(("FROM" / "WHEN") AfterClauseWord)) parts:Name|1.., "."| !"(" {
      return { kind: 'name', parts, at: here(), ...(token().end !== undefined && { isIdentifier: true }) };
    }

Star
  = qualifier:(@Name ".")* "*" except:("EXCEPT" Open @QualifiedName|1.., ","| ")")? {
      return { kind: 'star', qualifier, except: except ?? [], at: here() };
    }

Case
  = "CASE" subject:(!"WHEN" @Expression)? branches:Branch+ otherwise:("ELSE" @Expression)? "END" {
      const compared = ({ when, result }) => ({ when: call('=', [subject, when], when.at), result });
      return { kind: 'case', branches: subject ? branches.map(compared) : branches, otherwise: otherwise ?? undefined, at: here() };
    }

Branch = "WHEN" when:Expression "THEN" result:Expression { return { when, result }; }

Parameter
  = ":" key:Name { return { kind: 'parameter', key, at: here() }; }
  / "?" { return { kind: 'parameter', key: questionMarks.get(token()), at: here() }; }

Literal
  = text:NumberText { return numberLiteral(text, here()); }
  / StringLiteral
  / "NULL" { return literal(null, VOID, here()); }
  / Truth
  / ("DATE" / "TIMESTAMP" / "TIMESTAMP_NTZ" / "TIMESTAMP_LTZ" / "TIME" / "X") text:Text { return typedLiteral(token().key, text, here()); }
  / Interval

StringLiteral = text:Text { return literal(text, STRING, here()); }

Truth = ("TRUE" / "FALSE") { return literal(token().key === 'TRUE', BOOLEAN, here()); }

Interval
  = "INTERVAL" minus:IntervalSign text:Text from:IntervalUnit "TO" to:IntervalUnit { return rangeInterval(text, minus, from, to, here()); }
  / "INTERVAL" parts:(IntervalAmount IntervalUnit)+ { return unitsInterval(parts, here()); }
  / "INTERVAL" text:Text { return textInterval(text, here()); }

IntervalSign = "-" { return true; } / "+"? { return false; }

IntervalAmount
  = minus:IntervalSign amount:(NumberText / Text) { return minus ? `-${amount.trim()}`.replace(/^--/, '') : amount; }

SortKeys = SortKey|1.., ","|

SortKey
  = expr:Expression descending:("DESC" { return true; } / "ASC"? { return false; })
    nullsFirst:("NULLS FIRST" { return true; } / "NULLS LAST" { return false; })? {
      return { expr, descending, nullsFirst: nullsFirst ?? !descending };
    }
