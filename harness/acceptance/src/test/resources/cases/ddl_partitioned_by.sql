-- The columns that the lake is partitioned by are renamed, converted, and replaced by others.
-- config t: {iceberg: {partition-by: [p, day(at)]}, hive: {partition-by: {p: p, dt: day(at)}}}
-- config u: {iceberg: {partition-by: [p]}, hive: {partition-by: {p: p}}}
-- before
CREATE TABLE t (id INT PRIMARY KEY, p INT, at DATETIME);
CREATE TABLE u (id INT PRIMARY KEY, p INT);
INSERT INTO t VALUES (1, 1, '2024-01-02 03:04:05'), (2, 2, '2024-02-02 03:04:05');
INSERT INTO u VALUES (1, 1);
-- step
ALTER TABLE t RENAME COLUMN p TO q, RENAME COLUMN at TO made;
UPDATE t SET q = 3 WHERE id = 1;
ALTER TABLE u MODIFY p VARCHAR(4);
-- step
ALTER TABLE t MODIFY made DATE, ADD p INT;
INSERT INTO t VALUES (3, 4, '2024-03-03', 5);
ALTER TABLE u DROP p, ADD p VARCHAR(4);
INSERT INTO u VALUES (2, 'x');
