Query = tables:With? body:QueryBody { return withTables(tables, body, here()); }

With
  = "WITH" recursive:("RECURSIVE" !("AS" / "("))? tables:NamedQuery|1.., ","| {
      if (!recursive && tables.some((table) => 'maxLevels' in table)) throw errorAt('PARSE_SYNTAX_ERROR', 'MAX RECURSION LEVEL needs WITH RECURSIVE.', here());
      return recursive ? tables.map((table) => ({ ...table, isRecursive: true })) : tables;
    }

NamedQuery
  = name:Name columns:(!AtSubquery @Names)? maxLevels:("MAX RECURSION LEVEL" @Count)? "AS"? "(" query:Query ")" {
      return { name, columns: columns ?? undefined, query, ...(maxLevels !== null && { maxLevels }) };
    }

QueryBody = query:Union clauses:Organization Pipe? { return organize(query, clauses, here()); }

Pipe = "|>" { refuse('Pipe syntax (|>)', here(), 'Write it as nested SELECTs, or run it on a Spark cluster.'); }

Organization
  = orderBy:("ORDER BY" @SortKeys)?
    clusterBy:("CLUSTER BY" @Expressions)?
    distributeBy:("DISTRIBUTE BY" @Expressions)?
    sortBy:("SORT BY" @SortKeys)?
    windows:WindowClause?
    count:("LIMIT" @("ALL" { return 'all'; } / Expression))?
    skip:("OFFSET" @Expression)? {
      return { orderBy, clusterBy, distributeBy, sortBy, windows, count, skip };
    }

Union = first:Intersection rest:(&("UNION" / "EXCEPT" / "MINUS") @SetOperator @Intersection)* { return setOperations(first, rest); }

Intersection = first:QueryPrimary rest:(&"INTERSECT" @SetOperator @QueryPrimary)* { return setOperations(first, rest); }

SetOperator
  = word:Word distinct:Quantifier? {
      return { operator: word === 'MINUS' ? 'except' : word.toLowerCase(), all: distinct === false, at: here() };
    }

QueryPrimary
  = head:SelectHead from:(From / views:LateralView+ { return applyAll(oneRow(), views); })? finish:SelectTail { return finish(head, from ?? undefined); }
  / from:From select:(SelectHead SelectTail)? FromInsert? { return select ? select[1](select[0], from) : from; }
  / "TABLE" name:QualifiedName { return { kind: 'table', name, at: here() }; }
  / Values
  / "(" @Query ")"

FromInsert = "INSERT" { refuse('FROM ... INSERT', here(), 'Write one INSERT ... SELECT for each table.'); }

SelectHead
  = "SELECT TRANSFORM (" (Skipped / ",")* ")" ("USING" / "ROW FORMAT") { refuse('SELECT TRANSFORM', here()); }
  / "SELECT" hints:Hints* distinct:(@Quantifier !AfterName)? items:NamedExpression|1.., ","| TrailingComma? {
      return { kind: 'select', hints: hints.flat(), distinct: distinct === true, items, ordinals: true, at: here() };
    }

TrailingComma = ", FROM" { throw errorAt('TRAILING_COMMA_IN_SELECT', 'Remove the comma before FROM.', here()); }

SelectTail
  = where:Where? groupBy:GroupBy? having:("HAVING" @Expression)? windows:WindowClause? {
      return (head, from) => {
        const input = where ? where(from ?? oneRow()) : from;
        return { ...head, from: input, groupBy: groupBy ?? undefined, having: having ?? undefined, windows: windows ?? undefined };
      };
    }

Where = "WHERE" condition:Expression { const at = here(); return (input) => ({ kind: 'filter', input, condition, at }); }

Hints = "/*+" @(@Hint ","?)* "*/"

Hint = name:Name args:("(" @Expression|.., ","| ")")? { return { name: name.toLowerCase(), args: args ?? [], at: here() }; }

WindowClause = "WINDOW" @(name:Name "AS" window:Window { return { name, window }; })|1.., ","|

Values
  = "VALUES" rows:Expressions alias:TableAlias { return alias({ kind: 'values', rows: rows.map(membersOf), at: here() }); }

GroupBy
  = "GROUP BY ALL" !("," / "." / "(") { return { kind: 'all' }; }
  / "GROUP BY ( )" { return { kind: 'keys', keys: [] }; }
  / "GROUP BY" items:(Analytics / !AnalyticsStart @Expression)|1.., ","| suffix:GroupingSuffix? {
      const keys = items.filter((item) => !Array.isArray(item));
      if (keys.length === items.length) return suffix ? suffix(keys) : { kind: 'keys', keys };
      if (suffix) refuse('ROLLUP, CUBE or GROUPING SETS both in and after the list', here(), 'Keep one of them.');
      return groupingSets(productOf(items.map((item) => (Array.isArray(item) ? item : [[item]]))));
    }

GroupingSuffix
  = "WITH ROLLUP" { return (keys) => groupingSets(rollupOf(keys.map((key) => [key]))); }
  / "WITH CUBE" { return (keys) => groupingSets(cubeOf(keys.map((key) => [key]))); }
  / &"GROUPING SETS" sets:Analytics { return (keys) => groupingSets(sets, keys); }

AnalyticsStart = "ROLLUP (" / "CUBE (" / "GROUPING SETS"

// A list of sets of keys.
Analytics
  = "ROLLUP (" groups:KeySet|1.., ","| ")" { return rollupOf(groups); }
  / "CUBE (" groups:KeySet|1.., ","| ")" { return cubeOf(groups); }
  / "GROUPING SETS (" lists:(Analytics / !AnalyticsStart set:KeySet { return [set]; })|1.., ","| ")" { return lists.flat(); }

KeySet = "( )" { return []; } / key:Expression { return membersOf(key); }
