// The FROM clause. A step, such as a join or a pivot, gives a function of everything to its left.

From = "FROM" "LATERAL"? first:RelationPrimary steps:(CommaJoin / Join / LateralView / Pivot / Unpivot)* { return applyAll(first, steps); }

CommaJoin
  = "," lateral:"LATERAL"? right:RelationPrimary {
      const at = here();
      return (left) => ({ kind: 'join', type: 'inner', left, right, lateral: lateral !== null, at });
    }

Join
  = natural:"NATURAL"? type:JoinType "JOIN" lateral:"LATERAL"? right:RelationPrimary criteria:(&{ return !natural; } @JoinCriteria)? {
      const at = here();
      if (natural && type === 'cross') throw errorAt('INCOMPATIBLE_JOIN_TYPES', 'A join cannot be both NATURAL and CROSS.', at);
      const keys = natural ? { using: 'natural' } : criteria;
      return (left) => ({ kind: 'join', type, left, right, ...keys, lateral: lateral !== null, at });
    }

JoinType
  = "LEFT"? @(("SEMI" / "ANTI") { return token().key.toLowerCase(); })
  / ("LEFT" / "RIGHT" / "FULL") "OUTER"? { return token().key.toLowerCase(); }
  / "CROSS" { return 'cross'; }
  / "INNER"? { return 'inner'; }

JoinCriteria = "ON" on:Expression { return { on }; } / "USING" using:Names { return { using }; }

RelationPrimary
  = &AtValues @Values
  / !AtValues relation:Relation sampled:Sample? alias:TableAlias { return sampled ? sampled(alias(relation)) : alias(relation); }

AtValues = "VALUES" !(ClauseWord / "," / ")" / "." / !.)

// A subquery hides its inner names even when it is given no alias.
Relation
  = input:Subquery named:(&("AS" / BareAlias) { return true; })? { return named ? input : { kind: 'alias', input }; }
  / Open first:RelationPrimary steps:(Join / Pivot / Unpivot)* ")" { return applyAll(first, steps); }
  / generator:TableFunction { return { kind: 'tableFunction', call: generator }; }
  / name:QualifiedName !"(" asOf:("FOR"? @TimeTravel)? { return { kind: 'table', name, asOf: asOf ?? undefined, at: here() }; }

TableFunction = name:FunctionName "(" args:Argument|.., ","| ")" { return call(name, args, here()); }

TimeTravel
  = ("VERSION" / "SYSTEM_VERSION") "AS OF" version:(Text / @digits:NumberText &{ return /^\d+$/.test(digits); }) { return asOfVersion(version); }
  / ("TIMESTAMP" / "SYSTEM_TIME") "AS OF" ("TIMESTAMP" / "DATE")? timestamp:Text { return { timestamp }; }
  / ("TIMESTAMP" / "SYSTEM_TIME") "AS OF" { refuse('TIMESTAMP AS OF an expression', here(), 'Give the time as a string.'); }

TableAlias
  = alias:(("AS" @Name / BareAlias) Names?)? {
      const at = here();
      return (input) => (alias ? { kind: 'alias', input, name: alias[0], columns: alias[1] ?? undefined, at } : input);
    }

Sample
  = "TABLESAMPLE (" fraction:SampleFraction ")" seed:("REPEATABLE (" @Count ")")? {
      const at = here();
      return (input) => sample(input, fraction, seed, at);
    }
  / "TABLESAMPLE (" count:Expression "ROWS )" ("REPEATABLE (" Count ")")? { return (input) => ({ kind: 'limit', input, count }); }

SampleFraction
  = percent:Quantity "PERCENT" { return percent / 100; }
  / "BUCKET" part:Count "OUT OF" whole:Count { return part / whole; }

LateralView
  = "LATERAL VIEW" outer:"OUTER"? generator:TableFunction alias:(!"AS" @Name)? columns:("AS"? @(!ClauseWord @Name / Name &(ClauseWord !"BY"))|1.., ","|)? {
      const view = { kind: 'lateralView', generator, outer: outer !== null, alias: alias ?? undefined, columns: columns ?? [], at: here() };
      return (input) => ({ ...view, input });
    }

Pivot
  = "PIVOT (" aggregates:NamedExpression|1.., ","| "FOR" columns:ColumnGroup "IN (" values:NamedExpression|1.., ","| ") )" alias:TableAlias {
      const at = here();
      const column = columns.length === 1 ? columns[0] : call('struct', columns, at);
      return (input) => alias({ kind: 'pivot', input, aggregates, column, values, at });
    }

Unpivot
  = "UNPIVOT" includeNulls:("INCLUDE NULLS" { return true; } / "EXCLUDE NULLS"? { return false; })
    "(" valueColumns:(Names / Name|1|) "FOR" nameColumn:Name "IN (" groups:UnpivotGroup|1.., ","| ") )" alias:TableAlias {
      const at = here();
      return (input) => alias({ kind: 'unpivot', input, groups, nameColumn, valueColumns, includeNulls, at });
    }

UnpivotGroup = columns:ColumnGroup label:("AS"? @Name)? { return { columns, label: label ?? undefined }; }

ColumnGroup = "(" @ColumnName|1.., ","| ")" / ColumnName|1|
