// MERGE, UPDATE and DELETE. The last two are a MERGE with no source, whose one clause sees every row.

AtRowChange = "MERGE" / "UPDATE" / "DELETE"

RowChange
  = tables:With? change:(Merge / Update / Delete) {
      const commonTables = tables ? withTables(tables, oneRow(), here()).tables : undefined;
      return { kind: 'changeRows', matched: [], notMatched: [], notMatchedBySource: [], commonTables, ...change };
    }

ChangedTable = table:QualifiedName alias:("AS" @Name / !("SET" / ClauseWord) @Name)? { return { table, alias: alias ?? undefined }; }

Delete
  = "DELETE FROM" target:ChangedTable condition:("WHERE" @Expression)? {
      return { operation: 'DELETE', ...target, notMatchedBySource: [{ kind: 'delete', condition: condition ?? undefined }] };
    }

Update
  = "UPDATE" target:ChangedTable "SET" assignments:Assignments condition:("WHERE" @Expression)? {
      return { operation: 'UPDATE', ...target, notMatchedBySource: [{ kind: 'update', assignments, condition: condition ?? undefined }] };
    }

Assignments = (column:AssignedColumn "=" value:Expression { return { column, value }; })|1.., ","|

AssignedColumn = parts:QualifiedName { return { kind: 'name', parts, at: here() }; }

Merge
  = "MERGE" evolves:"WITH SCHEMA EVOLUTION"? "INTO" target:ChangedTable "USING" source:RelationPrimary "ON" on:Expression
    matched:WhenMatched* notMatched:WhenNotMatched* notMatchedBySource:WhenNotMatchedBySource* {
      return { operation: 'MERGE', ...target, source, on, matched, notMatched, notMatchedBySource, evolvesSchema: evolves !== null };
    }

ClauseCondition = condition:("AND" @Expression)? "THEN" { return condition ?? undefined; }

WhenMatched
  = "WHEN MATCHED" condition:ClauseCondition action:("UPDATE SET *" { return { kind: 'update', assignments: 'all' }; } / TargetAction) {
      return { ...action, condition };
    }

WhenNotMatched
  = "WHEN NOT MATCHED" "BY TARGET"? condition:ClauseCondition "INSERT" assignments:("*" { return 'all'; } / InsertedValues) {
      return { kind: 'insert', assignments, condition };
    }

WhenNotMatchedBySource = "WHEN NOT MATCHED BY SOURCE" condition:ClauseCondition action:TargetAction { return { ...action, condition }; }

TargetAction = "DELETE" { return { kind: 'delete' }; } / "UPDATE SET" assignments:Assignments { return { kind: 'update', assignments }; }

InsertedValues
  = "(" columns:AssignedColumn|1.., ","| ") VALUES (" values:Expressions ")" {
      if (columns.length === values.length) return columns.map((column, i) => ({ column, value: values[i] }));
      throw errorAt('INSERT_COLUMN_ARITY_MISMATCH', `INSERT names ${columns.length} columns, but has ${values.length} values. Give one for each.`, here());
    }
