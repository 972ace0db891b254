-- The columns that the lake is partitioned by are renamed, and converted.
-- config t: {iceberg: {partition-by: [p, day(at)]}, hive: {partition-by: {p: p, dt: day(at)}}}
-- before
CREATE TABLE t (id INT PRIMARY KEY, p INT, at DATETIME);
INSERT INTO t VALUES (1, 1, '2024-01-02 03:04:05'), (2, 2, '2024-02-02 03:04:05');
-- step
ALTER TABLE t RENAME COLUMN p TO q, RENAME COLUMN at TO made;
UPDATE t SET q = 3 WHERE id = 1;
-- step
ALTER TABLE t MODIFY q VARCHAR(4), MODIFY made DATE;
INSERT INTO t VALUES (3, 'x', '2024-03-03');
