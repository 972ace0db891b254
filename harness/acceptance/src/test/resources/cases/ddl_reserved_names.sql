-- Names that Iceberg has for its own metadata columns.
-- config t: {iceberg: {partition-by: [_deleted]}}
-- before
CREATE TABLE t (_pos INT PRIMARY KEY, _file INT, _deleted INT);
INSERT INTO t VALUES (1, 5, 0), (2, 6, 0);
-- step
UPDATE t SET _deleted = 1 WHERE _pos = 1;
