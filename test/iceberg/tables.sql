-- What Spark writes. `lake` is a JDBC catalog that PyIceberg shares, and `hadoop` is a Hadoop catalog.
CREATE TEMP VIEW every_type AS SELECT id, CAST(id - 3 AS INT) AS i, id % 2 = 0 AS flag, CAST(id / 4 AS FLOAT) AS single,
  CASE id WHEN 5 THEN double('NaN') WHEN 6 THEN NULL ELSE id / 8 END AS ratio, CAST(id * 0.7 - 2 AS DECIMAL(9, 2)) AS price,
  CAST(12345678901234567890.12 * (id - 4) AS DECIMAL(30, 2)) AS big, 9007199254740993 + id AS huge,
  nullif(concat(substr('abé𝄞', id % 4 + 1, 1), repeat('é', 20), id), concat('a', repeat('é', 20), 4)) AS text, unhex(hex(id * 2000)) AS bytes,
  date_add(DATE '1969-11-20', CAST(id * 20 AS INT)) AS day, timestamp_micros((id - 3) * 40000000000001) AS moment,
  CAST(timestamp_micros((id - 3) * 50000000001) AS TIMESTAMP_NTZ) AS clock, array(id, NULL) AS list, map('k', id) AS pairs,
  IF(id = 2, NULL, named_struct('a b', id, 'c', array('x'))) AS `my struct` FROM range(0, 8, 1, 1);

CREATE TABLE hadoop.db.types USING iceberg TBLPROPERTIES ('format-version' = 1, 'write.metadata.compression-codec' = 'gzip')
  AS SELECT * FROM every_type WHERE id < 4;
INSERT INTO hadoop.db.types SELECT * FROM every_type WHERE id >= 4;

CREATE TABLE lake.db.identity USING iceberg PARTITIONED BY (flag, ratio, big, huge, text, bytes, day, moment, clock) AS SELECT * FROM every_type;
CREATE TABLE lake.db.buckets USING iceberg TBLPROPERTIES ('write.metadata.metrics.default' = 'none')
  PARTITIONED BY (bucket(999, id), bucket(999, i), bucket(999, price), bucket(999, big), bucket(999, text), bucket(999, bytes), bucket(999, day), bucket(999, moment))
  AS SELECT * FROM every_type;
CREATE TABLE lake.db.ranges USING iceberg TBLPROPERTIES ('write.metadata.metrics.default' = 'none')
  PARTITIONED BY (truncate(2, i), truncate(4, huge), truncate(100, price), truncate(1, text), truncate(1, bytes), months(day), years(moment), hours(clock))
  AS SELECT * FROM every_type;

-- Every change of schema, and then of spec.
CREATE TABLE lake.db.evolved (id INT, a STRING, b STRING, gone INT, single FLOAT, price DECIMAL(5, 2), `été` DATE,
  s STRUCT<x: INT, y: STRING, z: INT>, l ARRAY<STRUCT<x: INT, y: STRING>>, m MAP<STRING, STRUCT<x: INT>>) USING iceberg PARTITIONED BY (id, `été`);
INSERT INTO lake.db.evolved VALUES (1, 'a1', 'b1', 1, 1.1, 1.5, DATE '2026-03-01', (1, 'y', 7), array((1, 'y'), NULL), map('k', struct(1))),
  (2, 'a2', 'b2', 2, NULL, NULL, NULL, NULL, NULL, NULL);
ALTER TABLE lake.db.evolved CREATE TAG first;
ALTER TABLE lake.db.evolved CREATE BRANCH side;
ALTER TABLE lake.db.evolved RENAME COLUMN a TO swap;
ALTER TABLE lake.db.evolved RENAME COLUMN b TO a;
ALTER TABLE lake.db.evolved RENAME COLUMN swap TO b;
ALTER TABLE lake.db.evolved RENAME COLUMN s.y TO w;
ALTER TABLE lake.db.evolved RENAME COLUMN l.element.x TO n;
ALTER TABLE lake.db.evolved DROP COLUMNS gone, s.z;
ALTER TABLE lake.db.evolved ADD COLUMNS (gone STRING, s.z INT FIRST, m.value.added STRING);
ALTER TABLE lake.db.evolved ALTER COLUMN id TYPE BIGINT, single TYPE DOUBLE, price TYPE DECIMAL(20, 2), s.x TYPE BIGINT;
ALTER TABLE lake.db.evolved REPLACE PARTITION FIELD `été` WITH days(`été`);
ALTER TABLE lake.db.evolved ADD PARTITION FIELD a AS part_a;
INSERT INTO lake.db.evolved VALUES (5000000000, 'b3', 'a3', 2.2, 12345678.5, DATE '2026-03-02', (9, 3, 'w'), array((3, 'y')), map('k', (3, 'added')), 'back');
INSERT INTO lake.db.evolved.branch_side (id, a) VALUES (4, 'on the branch');

CREATE TABLE lake.db.voided USING iceberg PARTITIONED BY (p) TBLPROPERTIES ('format-version' = 1) AS SELECT id, id % 2 AS p FROM range(4);
ALTER TABLE lake.db.voided DROP PARTITION FIELD p;
INSERT INTO lake.db.voided VALUES (4, 0), (5, 1);

-- Position deletes for a partition and for a file, and then deletion vectors beside them.
CREATE TABLE lake.db.deleted USING iceberg PARTITIONED BY (p)
  TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read', 'write.delete.granularity' = 'partition')
  AS SELECT id, id % 3 AS p, nullif(id % 5, 0) AS v FROM range(0, 60, 1, 1);
INSERT INTO lake.db.deleted SELECT id, id % 3, nullif(id % 5, 0) FROM range(60, 90, 1, 1);
DELETE FROM lake.db.deleted WHERE id % 7 = 0;
ALTER TABLE lake.db.deleted SET TBLPROPERTIES ('write.delete.granularity' = 'file');
UPDATE lake.db.deleted SET v = -1 WHERE id % 11 = 1;
ALTER TABLE lake.db.deleted CREATE TAG positions;
ALTER TABLE lake.db.deleted SET TBLPROPERTIES ('format-version' = 3);
DELETE FROM lake.db.deleted WHERE p < 2 AND id BETWEEN 10 AND 40;

CREATE TABLE lake.db.variants USING iceberg TBLPROPERTIES ('format-version' = 3) AS SELECT id, parse_json('{"a": 1}') AS v FROM range(0, 2, 1, 1);
CREATE TABLE lake.db.defaults USING iceberg TBLPROPERTIES ('format-version' = 3) AS SELECT id, named_struct('x', id) AS s FROM range(0, 2, 1, 1);
CREATE TABLE lake.db.orc USING iceberg TBLPROPERTIES ('write.format.default' = 'orc') AS SELECT 1 AS id;
CREATE TABLE lake.db.empty (id INT, p STRING) USING iceberg PARTITIONED BY (p);

-- Files of a Hive table have no field ids, and lack their partition column.
CREATE TABLE hive USING parquet PARTITIONED BY (p) AS SELECT id, named_struct('x', id) AS s, timestamp_seconds(id) AS moment, id % 2 AS p FROM range(0, 4, 1, 1);
CREATE TABLE lake.db.imported USING iceberg PARTITIONED BY (p) AS SELECT * FROM hive LIMIT 0;
CALL lake.system.add_files('db.imported', 'spark_catalog.default.hive');
ALTER TABLE lake.db.imported RENAME COLUMN id TO key;
ALTER TABLE lake.db.imported RENAME COLUMN s.x TO y;
ALTER TABLE lake.db.imported DROP PARTITION FIELD p;
INSERT INTO lake.db.imported VALUES (9, struct(9), NULL, 5);

-- Buckets that line up, and a table that has not always had them.
CREATE TABLE lake.db.rides (driver BIGINT, fare INT) USING iceberg PARTITIONED BY (bucket(4, driver));
ALTER TABLE lake.db.rides WRITE ORDERED BY driver;
INSERT INTO lake.db.rides SELECT nullif(id * 7 % 50, 3), id FROM range(200);
CREATE TABLE lake.db.drivers USING iceberg PARTITIONED BY (bucket(6, id))
  AS SELECT CAST(nullif(id, 12) AS INT) AS id, concat('city ', id % 3) AS city FROM range(10, 60);
CREATE TABLE lake.db.rebucketed USING iceberg AS SELECT id FROM range(0, 20, 1, 1);
ALTER TABLE lake.db.rebucketed ADD PARTITION FIELD bucket(2, id);
INSERT INTO lake.db.rebucketed SELECT id FROM range(15, 30);
