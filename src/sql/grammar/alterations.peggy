// ALTER TABLE and COMMENT ON.

Alter
  = "ALTER TABLE" table:QualifiedName change:Alteration { return { ...change, table }; }
  / "COMMENT ON TABLE" table:QualifiedName "IS" comment:CommentText {
      return { kind: 'alterProperties', table, set: comment === null ? {} : { comment }, unset: comment === null ? ['comment'] : [] };
    }
  / "COMMENT ON COLUMN" name:Name|2.., "."| "IS" comment:CommentText {
      return { kind: 'alterColumns', table: name.slice(0, -1), changes: [{ kind: 'comment', path: name.slice(-1), comment: comment ?? undefined }] };
    }

CommentText = Text / "NULL" { return null; }

Alteration
  = changes:ColumnChanges { return { kind: 'alterColumns', changes }; }
  / clause:Clustering { return { kind: 'alterClustering', ...clause.parts }; }
  / "RENAME TO" to:QualifiedName { return { kind: 'renameTable', to }; }
  / "SET TBLPROPERTIES" pairs:Properties { return { kind: 'alterProperties', set: toProperties(pairs, here()), unset: [] }; }
  / "UNSET TBLPROPERTIES" "IF EXISTS"? "(" unset:PropertyKey|1.., ","| ")" { return { kind: 'alterProperties', set: {}, unset }; }
  / "DROP" ifExists:"IF EXISTS"? partitions:(&"PARTITION (" @PartitionSpec)|1.., ","| Purge? {
      return { kind: 'dropPartitions', partitions, ifExists: ifExists !== null };
    }
  / "RECOVER PARTITIONS" { return { kind: 'refresh' }; }
  / "ADD" "IF NOT EXISTS"? "PARTITION" { refuse('ALTER TABLE ... ADD PARTITION', here(), "A partition's folder is found as soon as it is in the table's."); }
  / ( ("ADD" / "DROP") ("CONSTRAINT" / "PRIMARY" / "FOREIGN" / "UNIQUE" / "CHECK" / "FEATURE")
    / "REPLACE COLUMNS" / "SET" !"TBLPROPERTIES" Word / "PARTITION"
    ) { refuse(`ALTER TABLE ... ${words()}`, here(), 'Write the table again with CREATE OR REPLACE TABLE, or run it on a Spark cluster.'); }

Purge = "PURGE" { refuse('DROP PARTITION ... PURGE', here(), 'Leave it out, and then run VACUUM with RETAIN 0 HOURS.'); }

ColumnChanges
  = "ADD" ("COLUMNS" / "COLUMN") @("(" @AddedColumn|1.., ","| ")" / AddedColumn|1.., ","|)
  / "DROP" ("COLUMNS" / "COLUMN") ifExists:"IF EXISTS"? paths:("(" @ColumnPath|1.., ","| ")" / ColumnPath|1.., ","|) {
      return paths.map((path) => ({ kind: 'drop', path, ifExists: ifExists !== null }));
    }
  / "RENAME COLUMN" path:ColumnPath "TO" to:Name { return [{ kind: 'rename', path, to }]; }
  / ("ALTER" / "CHANGE") "COLUMN"? @AlteredColumn|1.., ","|
  / "CHANGE" "COLUMN"? @RestatedColumn

ColumnPath = Name|1.., "."|

ColumnPosition = "FIRST" { return 'first'; } / "AFTER" after:Name { return { after }; }

AddedColumn
  = parents:(@Name ".")* column:Column position:ColumnPosition? {
      const { name, ...field } = column;
      return { kind: 'add', path: [...parents, name], field, position: position ?? undefined };
    }

AlteredColumn = path:ColumnPath change:ColumnAction &("," / ";" / !.) { return { ...change, path }; }

ColumnAction
  = "TYPE" typed:ColumnType { return { kind: 'widen', ...typed }; }
  / comment:Comment { return { kind: 'comment', comment }; }
  / "SET NOT NULL" { return { kind: 'nullability', notNull: true }; }
  / "DROP NOT NULL" { return { kind: 'nullability', notNull: false }; }
  / position:ColumnPosition { return { kind: 'move', position }; }
  / ("SET DEFAULT" / "DROP DEFAULT" / "SYNC IDENTITY") { refuse(`ALTER COLUMN ... ${words()}`, here()); }

// Hive's form, which gives the column's name and type again.
RestatedColumn
  = path:ColumnPath column:Column position:ColumnPosition? {
      const { name, type, maxLength, notNull, comment } = column;
      if (name.toLowerCase() !== path.at(-1).toLowerCase()) refuse('Renaming with CHANGE COLUMN', here(), 'Use RENAME COLUMN.');
      return [
        { kind: 'widen', path, type, maxLength },
        ...(notNull ? [{ kind: 'nullability', path, notNull }] : []),
        ...(comment === undefined ? [] : [{ kind: 'comment', path, comment }]),
        ...(position ? [{ kind: 'move', path, position }] : []),
      ];
    }
