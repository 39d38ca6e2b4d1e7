// Statements that change something. Those that make, fill and lay out tables are in tables.peggy, and ALTER TABLE in alterations.peggy.

Command = CreateTableLike / CreateTable / CreateView / CreateFunction / DropFunction / Insert / RowChange / Optimize / Maintenance / Alter / Database / Setting / Refused

// A table by name, or a folder as a string.
Target = path:Text { return ['parquet', path]; } / Name|1.., "."|

Maintenance
  = "DROP" object:("TABLE" { return 'table'; } / "VIEW" { return 'view'; }) ifExists:"IF EXISTS"? name:QualifiedName "PURGE"? {
      return { kind: 'drop', object, name, ifExists: ifExists !== null };
    }
  / "TRUNCATE TABLE" table:QualifiedName partition:PartitionSpec { return { kind: 'truncate', table, partition }; }
  / "MSCK"? "REPAIR TABLE" table:QualifiedName (("ADD" / "DROP" / "SYNC") "PARTITIONS")? { return { kind: 'refresh', table }; }
  / "REFRESH" "TABLE"? table:Target { return { kind: 'refresh', table }; }
  / "ANALYZE TABLE" table:QualifiedName partition:PartitionSpec "COMPUTE STATISTICS" "NOSCAN"?
    columns:("FOR ALL COLUMNS" { return 'all'; } / "FOR COLUMNS" @Name|1.., ","|)? {
      return { kind: 'analyzeTable', table, ...(partition.length > 0 && { partition }), columns: columns ?? undefined };
    }
  / "RESTORE" "TABLE"? table:Target "TO"? to:TimeTravel { return { kind: 'restore', table, to }; }
  / "VACUUM" table:Target hours:("RETAIN" @Quantity "HOURS")? dryRun:"DRY RUN"? {
      if (hours < 0) throw errorAt('PARSE_SYNTAX_ERROR', 'RETAIN takes zero or more hours.', here());
      return { kind: 'vacuum', table, retainHours: hours ?? undefined, dryRun: dryRun !== null };
    }
  / "CACHE" "LAZY"? "TABLE" view:Name|1| "AS"? input:Query {
      return { kind: 'createView', view, temporary: true, ifExists: 'error', query: { kind: 'cache', input } };
    }

DatabaseWord = "DATABASE" / "SCHEMA" / "NAMESPACE"

DatabaseName = "SPARK_CATALOG ."? @Name

Database
  = "CREATE" DatabaseWord ifNotExists:"IF NOT EXISTS"? name:DatabaseName comment:Comment? DatabaseOption? {
      return { kind: 'createDatabase', name, ifNotExists: ifNotExists !== null, comment: comment ?? undefined };
    }
  / "DROP" DatabaseWord ifExists:"IF EXISTS"? name:DatabaseName cascade:("CASCADE" { return true; } / "RESTRICT"? { return false; }) {
      return { kind: 'dropDatabase', name, ifExists: ifExists !== null, cascade };
    }
  / "USE" (DatabaseWord &.)? database:DatabaseName { return { kind: 'use', database }; }

DatabaseOption = ("LOCATION" / "WITH" Word) { refuse(`CREATE DATABASE ... ${words()}`, here()); }

Setting
  = "SET TIME ZONE" value:TimeZone { return { kind: 'set', key: 'spark.sql.session.timeZone', value }; }
  / "SET" ("VAR" / "VARIABLE" / "CATALOG") Name { refuse(`SET ${tokens[offset() + 1].key}`, here()); }
  / "SET" !"TIME ZONE" text:RawText { return setCommand(text, here()); }
  / "RESET" text:RawText { return { kind: 'reset', key: text.replace(/^`(.*)`$/, '$1') || undefined }; }

TimeZone
  = Text
  / "LOCAL" { return new Intl.DateTimeFormat().resolvedOptions().timeZone; }
  / interval:Interval {
      const minutes = Math.abs(Number(interval.value)) / 60e6;
      return `${interval.value < 0 ? '-' : '+'}${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, '0')}`;
    }

Refused
  = ("CACHE" / "UNCACHE" / "CLEAR") { refuse(`${token().key} on a table`, here(), 'Use CACHE TABLE name AS SELECT ..., or cache() on a DataFrame.'); }
  / ( "CREATE" "OR REPLACE"? ("GLOBAL" Word "VIEW" / ("TEMPORARY" / "TEMP")? "TABLE" &{ return tokens[offset() - 2].key.startsWith('TEMP'); } / "INDEX" / "MATERIALIZED VIEW")
    / "DROP" "TEMPORARY"? ("VARIABLE" / "INDEX")
    / "ALTER" ("VIEW" / DatabaseWord)
    / "ANALYZE TABLES" / "LOAD DATA" / "COMMENT ON" / "EXECUTE IMMEDIATE" / "DECLARE" / "BEGIN" / "CALL" / "ADD" Word / "LIST" Word
    ) { refuse(words(), here()); }
