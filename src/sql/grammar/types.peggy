Type
  = "ARRAY <" element:Type ">" { return arrayOf(element); }
  / "MAP <" key:Type "," value:Type ">" { return mapOf(key, value); }
  / StructType
  / "INTERVAL" from:IntervalUnit to:("TO" @IntervalUnit)? { return intervalType(from, to ?? from, here()); }
  / "TIMESTAMP WITHOUT TIME ZONE" { return namedType('TIMESTAMP_NTZ', [], here()); }
  / "TIMESTAMP WITH LOCAL TIME ZONE" { return namedType('TIMESTAMP', [], here()); }
  / !(("ARRAY" / "MAP" / "STRUCT") "<") name:TypeName sizes:("(" @Count|1.., ","| ")")? Collation? {
      return namedType(name, sizes ?? [], here());
    }

TypeName "a type" = Word

StructType
  = "STRUCT <>" { return structOf([]); }
  / "STRUCT <" fields:Field|.., ","| ">" { return structOf(fields); }

Field = name:Name ":"? type:Type (NestedNotNull / Comment)* { return { name, type }; }

NestedNotNull
  = "NOT NULL" {
      if (!options.ignoreNotNull) refuse('NOT NULL inside a struct', here(), 'Leave it out, and check the field with assert_true.');
    }

FieldNotes = notes:("NOT NULL" { return { notNull: true }; } / comment:Comment { return { comment }; })|..2| { return Object.assign({}, ...notes); }

Comment = "COMMENT" @Text

Collation = "COLLATE" Name { refuse('COLLATE', here()); }

IntervalUnit "a unit of time" = word:Word &{ return unitNamed(word); } { return unitNamed(word); }
