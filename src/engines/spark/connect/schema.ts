// The part of the Spark Connect protocol that we use. Only numbers and types travel, so the names are our own.

const TYPES = `
message Empty {}
message DataType {
  oneof kind {
    Empty void = 1; Empty binary = 2; Empty boolean = 3; Empty tinyint = 4; Empty smallint = 5; Empty int = 6;
    Empty bigint = 7; Empty float = 8; Empty double = 9; DecimalType decimal = 10; Empty string = 11; Empty char = 12;
    Empty varchar = 13; Empty date = 14; Empty timestamp = 15; Empty timestamp_ntz = 16; Empty interval = 17;
    IntervalType year_month_interval = 18; IntervalType day_time_interval = 19; ArrayType array = 20;
    StructType struct = 21; MapType map = 22; UserType user_defined = 23; Empty variant = 25; Empty geometry = 26;
    Empty geography = 27; Empty time = 28;
  }
}
message DecimalType { int32 scale = 1; int32 precision = 2; }
message IntervalType { int32 from = 1; int32 to = 2; }
message ArrayType { DataType element = 1; }
message MapType { DataType key = 1; DataType value = 2; }
message StructType { repeated StructField fields = 1; }
message StructField { string name = 1; DataType type = 2; }
message UserType { DataType stored = 5; }
`;

const EXPRESSIONS = `
message Expression {
  Literal literal = 1; Name name = 2; Call call = 3; Text sql = 4; Name star = 5; Alias alias = 6; Cast cast = 7;
  SortKey sort_key = 9; Lambda lambda = 10; Window window = 11; Subscript subscript = 12; Variable variable = 14;
  MergeClause merge_clause = 19;
}
message MergeClause {
  Action action = 1; Expression condition = 2; repeated Assignment assignments = 3;
  enum Action { unset = 0; delete = 1; insert = 2; insert_all = 3; update = 4; update_all = 5; }
  message Assignment { Expression column = 1; Expression value = 2; }
}
message Literal {
  DataType null = 1; bytes binary = 2; bool boolean = 3; int32 tinyint = 4; int32 smallint = 5; int32 int = 6;
  int64 bigint = 7; float float = 10; double double = 11; Decimal decimal = 12; string string = 13; int32 date = 16;
  int64 timestamp = 17; int64 timestamp_ntz = 18; int32 year_month_interval = 20; int64 day_time_interval = 21;
}
message Decimal { string text = 1; int32 precision = 2; int32 scale = 3; }
message Text { string text = 1; }
message Name { string text = 1; int64 owner = 2; }
message Call { string name = 1; repeated Expression args = 2; bool distinct = 3; }
message Alias { Expression input = 1; repeated string names = 2; }
message Cast { Expression input = 1; string type = 3; Mode mode = 4; enum Mode { session = 0; try = 3; } }
message SortKey {
  Expression input = 1; Direction direction = 2; Nulls nulls = 3;
  enum Direction { unset = 0; ascending = 1; descending = 2; }
  enum Nulls { unsaid = 0; first = 1; last = 2; }
}
message Lambda { Expression body = 1; repeated Variable parameters = 2; }
message Variable { repeated string parts = 1; }
message Subscript { Expression input = 1; Expression key = 2; }
message Window { Expression call = 1; repeated Expression partition_by = 2; repeated SortKey order_by = 3; Frame frame = 4; }
message Frame { Unit unit = 1; Bound start = 2; Bound end = 3; enum Unit { unset = 0; rows = 1; range = 2; } }
message Bound { bool current = 1; bool unbounded = 2; Expression offset = 3; }
`;

const RELATIONS = `
message Relation {
  Common common = 1; Read read = 2; Project project = 3; Filter filter = 4; Join join = 5; SetOperation set = 6;
  Sort sort = 7; Count limit = 8; Aggregate aggregate = 9; Sql sql = 10; Local local = 11; Sample sample = 12;
  Count offset = 13; Deduplicate deduplicate = 14; Named alias = 16; Repartition repartition = 17;
  Columns name_columns = 18; Rename rename = 19; Drop drop = 21; WithColumns with_columns = 23; Hint hint = 24;
  Unpivot unpivot = 25; RepartitionBy repartition_by = 27; WithRelations with_relations = 41;
  TableFunction table_function = 43; Uploaded uploaded = 45; FillNulls fill_nulls = 90; DropNulls drop_nulls = 91; Replace replace = 92;
  Summary summary = 100;
}
message Common { int64 id = 2; }
message Sql { string text = 1; map<string, Expression> named = 4; repeated Expression positional = 5; }
message WithRelations { Relation root = 1; repeated Relation references = 2; }
message Read { Table table = 1; Files files = 2; }
message Table { string name = 1; map<string, string> options = 2; }
message Files { string format = 1; string schema = 2; map<string, string> options = 3; repeated string paths = 4; }
message Local { bytes arrow = 1; string schema = 2; }
message Uploaded { repeated string data_hashes = 1; string schema_hash = 2; }
message TableFunction { string name = 1; repeated Expression args = 2; }
message Project { Relation input = 1; repeated Expression items = 3; }
message Filter { Relation input = 1; Expression condition = 2; }
message Join {
  Relation left = 1; Relation right = 2; Expression on = 3; Type type = 4; repeated string using = 5;
  enum Type { unset = 0; inner = 1; full = 2; left = 3; right = 4; anti = 5; semi = 6; cross = 7; }
}
message SetOperation {
  Relation left = 1; Relation right = 2; Operator operator = 3; bool all = 4; bool by_name = 5;
  bool allow_missing_columns = 6;
  enum Operator { unset = 0; intersect = 1; union = 2; except = 3; }
}
message Sort { Relation input = 1; repeated SortKey keys = 2; bool global = 3; }
message Count { Relation input = 1; int32 count = 2; }
message Aggregate {
  Relation input = 1; Kind kind = 2; repeated Expression keys = 3; repeated Expression items = 4; Pivot pivot = 5;
  enum Kind { unset = 0; by_keys = 1; by_rollup = 2; by_cube = 3; by_pivot = 4; }
}
message Pivot { Expression column = 1; repeated Literal values = 2; }
message Expressions { repeated Expression items = 1; }
message Unpivot {
  Relation input = 1; repeated Expression ids = 2; Expressions values = 3; string name_column = 4; string value_column = 5;
}
message Sample { Relation input = 1; double fraction = 3; int64 seed = 5; }
message Deduplicate { Relation input = 1; repeated string columns = 2; bool all_columns = 3; }
message Named { Relation input = 1; string name = 2; }
message Columns { Relation input = 1; repeated string names = 2; }
message Rename { Relation input = 1; repeated Pair names = 3; message Pair { string from = 1; string to = 2; } }
message Drop { Relation input = 1; repeated Expression columns = 2; repeated string names = 3; }
message WithColumns { Relation input = 1; repeated Alias columns = 2; }
message Hint { Relation input = 1; string name = 2; repeated Expression args = 3; }
message Repartition { Relation input = 1; int32 count = 2; bool shuffle = 3; }
message RepartitionBy { Relation input = 1; repeated Expression keys = 2; int32 count = 3; }
message Summary { Relation input = 1; repeated string statistics = 2; }
message FillNulls { Relation input = 1; repeated string columns = 2; repeated Literal values = 3; }
message DropNulls { Relation input = 1; repeated string columns = 2; int32 minimum = 3; }
message Replace {
  Relation input = 1; repeated string columns = 2; repeated Pair pairs = 3;
  message Pair { Literal from = 1; Literal to = 2; }
}
`;

const COMMANDS = `
message Plan { Relation relation = 1; Command command = 2; }
message Command { Write write = 2; CreateView create_view = 3; Merge merge = 16; }
message Merge {
  string table = 1; Relation source = 2; Expression on = 3; repeated Expression matched = 4;
  repeated Expression not_matched = 5; repeated Expression not_matched_by_source = 6; bool evolves_schema = 7;
}
message CreateView { Relation input = 1; string name = 2; bool replace = 4; }
message Write {
  Relation input = 1; string format = 2; string path = 3; Target table = 4; Mode mode = 5; repeated string sort_by = 6;
  repeated string partition_by = 7; Bucketing bucketing = 8; map<string, string> options = 9;
  repeated string cluster_by = 10;
  message Target { string name = 1; Method method = 2; }
  message Bucketing { repeated string columns = 1; int32 count = 2; }
  enum Method { unsaid = 0; save = 1; }
  enum Mode { unset = 0; append = 1; overwrite = 2; error = 3; ignore = 4; }
}
`;

const SERVICE = `
message User { string id = 1; }

message ExecutePlanRequest {
  string session = 1; User user = 2; Plan plan = 3; string client = 4; repeated Option options = 5;
  string operation = 6; string server_session = 8;
  message Option { Reattach reattach = 1; }
  message Reattach { bool allowed = 1; }
}
message ExecutePlanResponse {
  Batch batch = 2; Measured measured = 4; DataType schema = 7; string id = 13; Empty complete = 14;
  string server_session = 15; Progress progress = 18;
  message Batch { int64 rows = 1; bytes arrow = 2; }
  message Measured { repeated Operator operators = 1; }
  message Operator { string name = 1; int64 id = 2; int64 parent = 3; map<string, Metric> metrics = 4; }
  message Metric { int64 value = 2; string unit = 3; }
  message Progress { repeated Stage stages = 1; }
  message Stage { int64 tasks = 2; int64 completed = 3; }
}
message ReattachExecuteRequest {
  string session = 1; User user = 2; string operation = 3; string client = 4; string after = 5; string server_session = 6;
}
message ReleaseExecuteRequest {
  string session = 1; User user = 2; string operation = 3; string client = 4; Empty all = 5; Until until = 6;
  string server_session = 7;
  message Until { string id = 1; }
}
message ReleaseExecuteResponse {}
message InterruptRequest {
  string session = 1; User user = 2; string client = 3; Scope scope = 4; string operation = 6; string server_session = 7;
  enum Scope { unset = 0; one = 3; }
}
message InterruptResponse { repeated string interrupted = 2; }
message ReleaseSessionRequest { string session = 1; User user = 2; string client = 3; }
message ReleaseSessionResponse {}

message AnalyzePlanRequest {
  string session = 1; User user = 2; string client = 3; OfPlan schema = 4; Explain explain = 5; OfPlan input_files = 9;
  Empty version = 10; OfRelation persist = 14; OfRelation unpersist = 15; string server_session = 17;
  message OfPlan { Plan plan = 1; }
  message OfRelation { Relation relation = 1; }
  message Explain { Plan plan = 1; Mode mode = 2; }
  enum Mode { unset = 0; simple = 1; }
}
message AnalyzePlanResponse {
  Schema schema = 2; Text explain = 3; InputFiles input_files = 7; Text version = 8; string server_session = 15;
  message Schema { DataType type = 1; }
  message InputFiles { repeated string paths = 1; }
}

message Setting { string key = 1; string value = 2; }
message ConfigRequest {
  string session = 1; User user = 2; Operation operation = 3; string client = 4; string server_session = 8;
  message Operation { Settings set = 1; Keys get = 4; Empty get_all = 5; Keys unset = 6; }
  message Settings { repeated Setting settings = 1; }
  message Keys { repeated string keys = 1; }
}
message ConfigResponse { repeated Setting settings = 2; string server_session = 4; }

message AddArtifactsRequest {
  string session = 1; User user = 2; Batch batch = 3; string client = 6; string server_session = 7;
  message Batch { repeated Artifact artifacts = 1; }
  message Artifact { string name = 1; Content content = 2; }
  message Content { bytes bytes = 1; int64 crc = 2; }
}
message AddArtifactsResponse {
  repeated Receipt receipts = 1; string server_session = 3;
  message Receipt { bool intact = 2; }
}

message FetchErrorDetailsRequest {
  string session = 1; User user = 2; string id = 3; string client = 4; string server_session = 5;
}
message FetchErrorDetailsResponse {
  int32 root = 1; repeated Error errors = 2; string server_session = 3;
  message Error { string text = 2; }
}

message Status { repeated Detail details = 3; message Detail { string type = 1; bytes value = 2; } }
message ErrorInfo { map<string, string> facts = 3; }
`;

export const SCHEMA = `edition = "2023";${TYPES}${EXPRESSIONS}${RELATIONS}${COMMANDS}${SERVICE}`;
