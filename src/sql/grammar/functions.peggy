// Function calls, the forms that have keywords among their arguments, and windows.

FunctionCall
  = ("CAST" / "TRY_CAST") "(" input:Expression "AS" type:Type ")" {
      return { kind: 'cast', input, type, mode: token().key === 'CAST' ? 'ansi' : 'try', at: here() };
    }
  / "EXTRACT (" field:(UnitName / StringLiteral) ("FROM" / ",") source:Comparison ")" { return call('extract', [field, source], here()); }
  / "POSITION (" part:Comparison name:("IN" { return 'locate'; } / "," { return 'position'; }) rest:Expressions ")" {
      return call(name, [part, ...rest], here());
    }
  / name:UnitFunction unit:UnitName "," args:Expressions ")" { return call(name, [unit, ...args], here()); }
  / "TRIM (" name:TrimSide characters:(!"FROM" @Expression)? text:(("FROM" / ",") @Expression)? ")" &{ return characters ?? text; } {
      return call(name, [characters, text].filter(Boolean), here());
    }
  / !(KeywordForm / UnitFunction UnitName ",") @PlainCall

KeywordForm = "CAST" / "TRY_CAST" / "EXTRACT" / "POSITION" / "TRIM" / "CASE" / "WHEN" / "SELECT" / "FROM" / "EXISTS" AtSubquery

UnitName = word:Word { return literal(word, STRING, here()); }

// `datediff(day, a, b)` counts units, but `datediff(day, b)` takes a column named day.
UnitFunction
  = "TIMESTAMPADD (" { return 'timestampadd'; }
  / ("TIMESTAMPDIFF" / "TIMEDIFF") "(" { return 'timestampdiff'; }
  / ("DATEADD" / "DATE_ADD") &ThreeArguments "(" { return 'timestampadd'; }
  / ("DATEDIFF" / "DATE_DIFF") &ThreeArguments "(" { return 'timestampdiff'; }

ThreeArguments = "(" Word "," Skipped* ","
Skipped = "(" (Skipped / ",")* ")" / !("(" / ")" / ",") .

TrimSide
  = &(. (")" / "," / ".")) { return 'trim'; }
  / "LEADING" { return 'ltrim'; } / "TRAILING" { return 'rtrim'; } / "BOTH"? { return 'trim'; }

PlainCall
  = name:FunctionName "(" distinct:(@Quantifier !AfterName)? args:Arguments inner:NullTreatment? ")"
    withinGroup:("WITHIN GROUP ( ORDER BY" @SortKeys ")")?
    filter:("FILTER ( WHERE" @Expression ")")?
    outer:NullTreatment?
    over:("OVER" @Window)? {
      const modifiers = Object.entries({ distinct, ignoreNulls: inner ?? outer, withinGroup, filter, over });
      return { ...call(name, args, here()), ...Object.fromEntries(modifiers.filter(([, value]) => value !== null)) };
    }

// An IDENTIFIER clause that holds any text has become a name by now.
FunctionName
  = "IDENTIFIER (" { throw errorAt('NOT_A_CONSTANT_STRING', 'IDENTIFIER takes a constant string that is not NULL.', here()); }
  / &(Name ("(" / ".")) parts:QualifiedName { return parts.join('.').toLowerCase(); }

Quantifier = "DISTINCT" { return true; } / "ALL" { return false; }

Arguments
  = &{ return ['SUBSTRING', 'SUBSTR', 'OVERLAY'].includes(tokens[offset() - 2].key); }
    @Expression|1.., ("," / "PLACING" / "FROM" / "FOR")|
  / &{ return !['SUBSTRING', 'SUBSTR', 'OVERLAY'].includes(tokens[offset() - 2].key); } @Argument|.., ","|

Argument
  = parameters:(name:Name { return [name]; } / Names) "->" body:Expression { return { kind: 'lambda', parameters, body, at: here() }; }
  / name:Name "=>" input:Expression { return { kind: 'alias', input, names: [name], isArgumentName: true, at: here() }; }
  / RowItem

NullTreatment = "IGNORE NULLS" { return true; } / "RESPECT NULLS" { return false; }

Window
  = name:(Name / "(" @Name ")") { return { name, partitionBy: [], orderBy: [] }; }
  / "(" partitionBy:(("PARTITION" / "DISTRIBUTE" / "CLUSTER") "BY" @Expressions)?
    orderBy:(("ORDER" / "SORT") "BY" @SortKeys)? frame:Frame? ")" {
      return { partitionBy: partitionBy ?? [], orderBy: orderBy ?? [], frame: frame ?? undefined };
    }

Frame
  = unit:FrameUnit "BETWEEN" start:FrameStart "AND" end:FrameEnd { return { unit, start, end }; }
  / unit:FrameUnit !"BETWEEN" start:FrameStart { return { unit, start, end: { kind: 'current' } }; }

FrameUnit = ("ROWS" / "RANGE") { return token().key.toLowerCase(); }
FrameStart = "UNBOUNDED PRECEDING" { return { kind: 'unbounded' }; } / FrameBound
FrameEnd = "UNBOUNDED FOLLOWING" { return { kind: 'unbounded' }; } / FrameBound

FrameBound
  = "CURRENT ROW" { return { kind: 'current' }; }
  / !"UNBOUNDED" distance:Comparison kind:("PRECEDING" { return 'preceding'; } / "FOLLOWING" { return 'following'; }) {
      return { kind, offset: distance };
    }
