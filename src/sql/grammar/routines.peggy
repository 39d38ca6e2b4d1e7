// Functions that are defined in SQL.

CreateFunction
  = "CREATE" replace:"OR REPLACE"? temporary:Temporary "FUNCTION" ifNotExists:"IF NOT EXISTS"? name:QualifiedName JarFunction?
    text:(WholeFunction { return sourceText(); }) {
      if (replace && ifNotExists) throw errorAt('INVALID_SQL_SYNTAX', 'OR REPLACE and IF NOT EXISTS contradict each other. Keep one.', here());
      if (temporary && ifNotExists) throw errorAt('INVALID_SQL_SYNTAX', 'A temporary function takes OR REPLACE, but not IF NOT EXISTS.', here());
      return { kind: 'createFunction', name: functionName(name, temporary, here()), temporary, ifExists: ifExistsOf(replace, ifNotExists, here()), text };
    }

DropFunction
  = "DROP" temporary:Temporary "FUNCTION" ifExists:"IF EXISTS"? name:QualifiedName {
      return { kind: 'dropFunction', name: functionName(name, temporary, here()), temporary, ifExists: ifExists !== null };
    }

Temporary = word:("TEMPORARY" / "TEMP")? { return word !== null; }

JarFunction = "AS" { refuse('A function from a Java class', here(), 'Define it with RETURN, or with spark.udf.register.'); }

WholeFunction
  = "(" parameters:FunctionParameter|.., ","| ")" returns:("RETURNS" @Returns)? traits:FunctionTrait* "RETURN"
    body:(&{ return returns?.isTable; } @TableBody / !{ return returns?.isTable; } @ScalarBody) {
      return functionDefinition(parameters, { ...body, returns: returns?.type }, traits, here());
    }

FunctionParameter = name:Name type:Type notes:(ParameterNote / NoNotNull)* { return Object.assign({ name, type }, ...notes); }

ParameterNote = "DEFAULT" value:Expression { return { default: value }; } / Comment { return {}; }

NoNotNull = "NOT NULL" { throw errorAt('USER_DEFINED_FUNCTIONS', "A function's parameter or column cannot be NOT NULL.", here()); }

Returns
  = "TABLE" columns:("(" @ReturnedColumn|1.., ","| ")")? { return { isTable: true, type: columns ?? undefined }; }
  / type:Type { return { isTable: false, type }; }

ReturnedColumn = name:Name type:Type (Comment / NoNotNull)* { return { name, type }; }

FunctionTrait
  = ("LANGUAGE SQL" / "NOT"? "DETERMINISTIC" / "CONTAINS SQL" / "READS SQL DATA" / "CALLED ON NULL INPUT" / Comment) { return words(); }
  / ("LANGUAGE" Word / "SPECIFIC" / "NO SQL" / "MODIFIES SQL DATA" / "RETURNS NULL ON NULL INPUT" / "SQL SECURITY") {
      refuse(`${words()} on a function`, here(), 'Leave it out.');
    }

StartsQuery = "SELECT" / "WITH" / "FROM" / "VALUES" / "TABLE"

TableBody
  = &(StartsQuery / AtSubquery) query:Query { return { kind: 'table', query }; }
  / . { throw errorAt('USER_DEFINED_FUNCTIONS', 'A function that RETURNS TABLE must RETURN a query.', here()); }

ScalarBody
  = &StartsQuery query:Query { return { kind: 'scalar', value: { kind: 'subquery', test: 'scalar', values: [], query, at: here() } }; }
  / !StartsQuery value:Expression { return { kind: 'scalar', value }; }
