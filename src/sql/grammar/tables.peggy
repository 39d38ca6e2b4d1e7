// Statements that make, fill and lay out tables and views.

CreateTable
  = replace:("CREATE" @"OR REPLACE"? / "REPLACE") external:"EXTERNAL"? "TABLE" ifNotExists:"IF NOT EXISTS"? table:QualifiedName
    columns:(!("(" ("SELECT" / "WITH" / "(")) @Columns)? clauses:TableClause* query:("AS"? @Query)? {
      const ifExists = ifExistsOf(replace, ifNotExists, here());
      const head = { table, ifExists, columns: columns ?? undefined, query: query ?? undefined };
      const command = createTable({ ...head, ...(token().key === 'REPLACE' && { mustExist: true }) }, clauses);
      if (external && command.location === undefined) refuse('EXTERNAL without a LOCATION', here(), 'Give one, or DROP TABLE would delete the files.');
      return command;
    }

CreateTableLike
  = "CREATE TABLE" ifNotExists:"IF NOT EXISTS"? table:QualifiedName "LIKE" like:QualifiedName clauses:TableClause* {
      const layout = clauses.find(({ name }) => name.endsWith(' BY'));
      if (layout) refuse(`${layout.name} with LIKE`, layout.at, 'The layout is copied. Change it afterwards with OPTIMIZE.');
      const { format, location, options: given, properties } = createTable({ table }, clauses);
      return { kind: 'createTableLike', table, like, ifExists: ifNotExists ? 'ignore' : 'error', format, location, options: given, properties };
    }

Columns = "(" @(@Column MisplacedPosition?)|1.., ","| ")"

MisplacedPosition = ("FIRST" / "AFTER") { refuse(`${words()} on a column`, here()); }

Column
  = Name ("CHAR" / "CHARACTER") "(" { refuse('A CHAR column, which Spark pads with spaces,', here(), 'Use STRING.'); }
  / ("CONSTRAINT" Name ("PRIMARY" / "FOREIGN" / "CHECK" / "UNIQUE") / "PRIMARY KEY" / "FOREIGN KEY") { refuse('A constraint', here()); }
  / name:Name ":"? typed:ColumnType notes:FieldNotes ColumnOption? { return { name, ...typed, ...notes }; }

ColumnType
  = "VARCHAR (" maxLength:Count ")" Collation? { return { type: namedType('STRING', [], here()), maxLength }; }
  / type:Type { refuseNestedNotes(tokens.slice(range().start, range().end), here()); return { type }; }

ColumnOption = ("DEFAULT" / "GENERATED" / "PRIMARY KEY" / "UNIQUE" / "CHECK" / "REFERENCES") { refuse(`${words()} on a column`, here()); }

TableClause
  = ("USING" / "STORED AS") format:Name { return { name: 'USING', parts: { format: format.toLowerCase() }, at: here() }; }
  / "PARTITIONED BY (" partitionColumns:PartitionColumn|1.., ","| ")" { return { name: 'PARTITIONED BY', parts: { partitionColumns }, at: here() }; }
  / Bucketing
  / Clustering
  / OptionsClause
  / "LOCATION" path:Text { return { name: 'LOCATION', parts: { location: path }, at: here() }; }
  / "TBLPROPERTIES" pairs:Properties { return { name: 'TBLPROPERTIES', parts: { properties: toProperties(pairs, here()) }, at: here() }; }
  / comment:Comment { return { name: 'COMMENT', parts: { comment }, at: here() }; }
  / ("LIKE" / "ROW FORMAT" / "SKEWED BY" / "STORED BY" / "DEFAULT COLLATION") { refuse(`CREATE TABLE ... ${words()}`, here()); }

PartitionColumn
  = Name "(" { refuse('Partitioning by a function', here(), 'Store its result as a column, or use CLUSTERED BY for buckets.'); }
  / Column
  / name:Name { return { name, type: null }; }

Bucketing
  = "CLUSTERED BY" columns:Names sortBy:SortedBy? "INTO" count:Quantity "BUCKETS" {
      return { name: 'CLUSTERED BY', parts: { bucketing: { columns, count }, ...(sortBy && { sortBy }) }, at: here() };
    }

SortedBy = "SORTED BY (" @(@Name ("ASC" / Descending)?)|1.., ","| ")"

Descending = "DESC" { refuse('A descending sort within buckets', here(), 'Spark allows only ASC here.'); }

Clustering = "CLUSTER BY" clusterBy:("NONE" { return []; } / Names) { return { name: 'CLUSTER BY', parts: { clusterBy }, at: here() }; }

OptionsClause = "OPTIONS" pairs:Properties { return { name: 'OPTIONS', parts: { options: toOptions(pairs, here()) }, at: here() }; }

Properties = "(" @(@PropertyKey "="? @PropertyValue)|1.., ","| ")"

PropertyKey = "<string>" { return stringValue(token().text); } / parts:QualifiedName { return parts.join('.'); }

PropertyValue = Text / NumberText / truth:Truth { return String(truth.value); }

CreateView
  = "CREATE" replace:"OR REPLACE"? temporary:("TEMPORARY" / "TEMP")? "VIEW" ifNotExists:"IF NOT EXISTS"? view:QualifiedName
    body:(&{ return temporary; } @FileView / QueryView) {
      const ifExists = ifExistsOf(replace, ifNotExists, here());
      const query = temporary ? body.query : { kind: 'sql', text: body.text };
      return { kind: 'createView', view, temporary: temporary !== null, ifExists, columns: body.columns, notes: body.notes, query };
    }

QueryView
  = columns:("(" @(Name Comment?)|1.., ","| ")")?
    clauses:(comment:Comment { return [['comment', comment]]; } / "TBLPROPERTIES" @Properties)* "AS"
    body:(query:Query { return { query, text: sourceText() }; }) {
      const comments = columns?.map(([, comment]) => comment) ?? [];
      const hasNotes = clauses.length > 0 || comments.some((comment) => comment !== null);
      const notes = hasNotes ? { properties: toProperties(clauses.flat(), here()), comments } : undefined;
      return { ...body, columns: columns?.map(([name]) => name), notes };
    }

FileView
  = schema:Columns? "USING" format:Name clause:OptionsClause {
      const { path, ...rest } = clause.parts.options;
      if (path === undefined) throw errorAt('UNABLE_TO_INFER_SCHEMA', "Name the files, as in OPTIONS (path 'folder').", clause.at);
      const comments = schema?.map(({ comment }) => comment ?? null) ?? [];
      const notes = comments.some((comment) => comment !== null) ? { properties: {}, comments } : undefined;
      return { notes, query: { kind: 'read', format: format.toLowerCase(), paths: [path], schema: schema ?? undefined, options: rest } };
    }

Insert
  = tables:With? "INSERT" target:(DirectoryTarget / TableTarget) query:Query { return { ...target, query: withTables(tables, query, here()) }; }

TableTarget
  = overwrite:("OVERWRITE" { return true; } / "INTO" { return false; }) "TABLE"? table:Name|1.., "."| partition:PartitionSpec
    columns:("BY NAME" { return 'byName'; } / !AtSubquery @Names)? replaceWhere:("REPLACE WHERE" @Expression)? InsertOption? {
      if (replaceWhere && (overwrite || partition.length > 0))
        throw errorAt('PARSE_SYNTAX_ERROR', 'REPLACE WHERE says what to replace, so it goes with neither OVERWRITE nor PARTITION.', here());
      return { kind: 'insert', table, overwrite, partition, columns: columns ?? undefined, options: {}, ...(replaceWhere && { replaceWhere }) };
    }

InsertOption = "IF NOT EXISTS" { refuse(`INSERT ... ${words()}`, here()); }

DirectoryTarget
  = "OVERWRITE DIRECTORY" path:Text "USING" format:Name clause:OptionsClause? {
      return { kind: 'save', target: { path }, format: format.toLowerCase(), mode: 'overwrite', layout: {}, options: clause?.parts.options ?? {} };
    }

PartitionSpec = spec:("PARTITION (" @PartitionValue|1.., ","| ")")? { return spec ?? []; }

PartitionValue = column:Name value:("=" @(Literal / Parameter))? { return { column, value: value ?? undefined }; }

Optimize
  = "OPTIMIZE" table:Target full:"FULL"? where:("WHERE" @Expression)? clauses:OptimizeClause* dryRun:"DRY RUN"? {
      const { zOrderBy = [], options: given = {}, ...layout } = mergeClauses(clauses);
      return { kind: 'optimize', table, full: full !== null, where: where ?? undefined, zOrderBy, layout, options: given, dryRun: dryRun !== null };
    }

OptimizeClause
  = "ZORDER BY" zOrderBy:(Names / Name|1.., ","|) { return { name: 'ZORDER BY', parts: { zOrderBy }, at: here() }; }
  / partitionBy:("PARTITIONED BY" @Names / "NOT PARTITIONED" { return []; }) { return { name: 'PARTITIONED BY', parts: { partitionBy }, at: here() }; }
  / Bucketing
  / "NOT CLUSTERED" { return { name: 'CLUSTERED BY', parts: { bucketing: null }, at: here() }; }
  / sortBy:(SortedBy / "NOT SORTED" { return []; }) { return { name: 'SORTED BY', parts: { sortBy }, at: here() }; }
  / Clustering
  / OptionsClause
