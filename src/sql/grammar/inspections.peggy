// Statements that only look.

Inspection = Explain / ("DESCRIBE" / "DESC") @Describe / "SHOW" @Show

Explain
  = "EXPLAIN" analyze:"ANALYZE"? ExplainMode? explained:Explained {
      return { ...explained, analyze: analyze !== null };
    }

// FORMATTED asks for the physical plan with its operators' details, which is the one form that there is.
ExplainMode
  = "FORMATTED"
  / ("EXTENDED" / "COST" / "CODEGEN" / "LOGICAL") { refuse(`EXPLAIN ${words()}`, here(), 'Use EXPLAIN or EXPLAIN ANALYZE.'); }

Explained
  = !(With ("INSERT" / AtRowChange)) query:Query { return { kind: 'explain', query }; }
  / command:(RowChange / Insert) {
      if (command.kind !== 'changeRows' && !command.replaceWhere) refuse('EXPLAIN INSERT', here(), 'Explain the query that it runs.');
      return { kind: 'explainChange', command };
    }
  / word:Word &{ return ['CREATE', 'DROP', 'ALTER', 'OPTIMIZE'].includes(word); } {
      refuse(`EXPLAIN ${word}`, here(), 'Explain the query that it runs.');
    }

Describe
  = "HISTORY" table:Target limit:("LIMIT" @Count)? { return { kind: 'describeHistory', table, limit: limit ?? undefined }; }
  / "DETAIL" table:Target { return { kind: 'describeDetail', table }; }
  / DatabaseWord extended:("EXTENDED" &.)? database:DatabaseName { return { kind: 'describeDatabase', database, extended: extended !== null }; }
  / "FUNCTION" ("EXTENDED" &.)? name:QualifiedName { return { kind: 'describeFunction', name }; }
  / ("CATALOG" / "PROCEDURE") Name { refuse(`DESCRIBE ${token().key}`, here()); }
  / ("QUERY" &. / !"TABLE") query:Query { return { kind: 'describeQuery', query }; }
  / "TABLE"? extended:(("EXTENDED" / "FORMATTED") &.)? table:Target DescribeOption? column:QualifiedName? {
      if (column) return { kind: 'describeColumn', table, column: column.join('.') };
      return { kind: 'describeTable', table, extended: extended !== null };
    }

DescribeOption = ("PARTITION (" / "AS JSON") { refuse(`DESCRIBE ... ${token().key === 'AS' ? 'AS JSON' : 'PARTITION'}`, here()); }

Show
  = ("TABLES" / "VIEWS") database:(("FROM" / "IN") @DatabaseName)? pattern:Pattern {
      return { kind: 'showTables', database: database ?? undefined, pattern, viewsOnly: token().key === 'VIEWS' };
    }
  / ("DATABASES" / "SCHEMAS" / "NAMESPACES") pattern:Pattern { return { kind: 'showDatabases', pattern }; }
  / "COLUMNS" ("FROM" / "IN") table:QualifiedName database:(("FROM" / "IN") @DatabaseName)? {
      if (database !== null && table.length > 1 && table.at(-2).toLowerCase() !== database.toLowerCase())
        throw errorAt('SHOW_COLUMNS_WITH_CONFLICT_NAMESPACE', 'Two databases are named. Keep one.', here());
      return { kind: 'showColumns', table: database === null ? table : [database, table.at(-1)] };
    }
  / "PARTITIONS" table:Target partition:PartitionSpec { return { kind: 'showPartitions', table, partition }; }
  / "CREATE TABLE" table:Target { return { kind: 'showCreateTable', table }; }
  / only:("USER" { return 'user'; } / "SYSTEM" { return 'system'; } / "ALL"? { return undefined; }) "FUNCTIONS" pattern:("LIKE"? @(Text / Name))? {
      return { kind: 'showFunctions', only, pattern: pattern ?? undefined };
    }
  / "TBLPROPERTIES" table:Target key:("(" @PropertyKey ")")? { return { kind: 'showProperties', table, key: key ?? undefined }; }
  / ("TABLE EXTENDED" / "CATALOGS" / "CURRENT" Word / "PROCEDURES") { refuse(`SHOW ${words()}`, here()); }

Pattern = pattern:("LIKE"? @Text)? { return pattern ?? undefined; }
