-- Values that Hive can't have as a partition's, arriving after the table has partitions.
-- config t: {hive: {partition-by: {p: p}}}
-- config u: {hive: {partition-by: {part: p}}}
-- before
CREATE TABLE t (id INT PRIMARY KEY, p VARCHAR(300) COLLATE utf8mb4_bin) CHARSET utf8mb4;
INSERT INTO t VALUES (1, '..'), (2, '.'), (3, '/'), (4, NULL), (5, 'A'), (6, 'a'), (7, ' a'), (8, '_x'), (9, 'q?*#[]{}''"\\:%'), (10, 'NULL');
CREATE TABLE u LIKE t;
INSERT INTO u SELECT * FROM t;
-- step
INSERT INTO t VALUES (11, ''), (12, '__HIVE_DEFAULT_PARTITION__'), (13, 'a '), (14, CONCAT('x', CHAR(0), CHAR(10))), (15, REPEAT('/', 100)), (16, '__lakehop_empty');
INSERT INTO u SELECT * FROM t WHERE id > 10;
