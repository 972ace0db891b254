-- Every transform, several at once, before 1970, and with more partitions than a writer keeps open.
-- config a: {iceberg: {partition-by: [year(d), bucket(4, id), truncate(2, s)]}, hive: {partition-by: {y: year(d), b: bucket(4, id), pre: truncate(2, s)}}}
-- config b: {iceberg: {partition-by: [hour(ts), month(d), truncate(10, n)]}, hive: {partition-by: {dt: day(ts), hr: hour(ts), tens: truncate(10, n)}}}
-- config c: {iceberg: {partition-by: [s, bin]}, hive: {partition-by: [s, n, d]}}
-- before
CREATE TABLE a (id INT PRIMARY KEY, d DATE, ts DATETIME(6), s VARCHAR(300), n DECIMAL(9,2), bin VARBINARY(4));
INSERT INTO a WITH RECURSIVE r (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 60)
  SELECT i, DATE '1968-01-01' + INTERVAL i MONTH, TIMESTAMP '1969-12-31 00:00:00' + INTERVAL i HOUR, CONCAT(i % 3, '🙂x'), i - 30.5, NULL FROM r;
CREATE TABLE b LIKE a;
INSERT INTO b SELECT * FROM a;
CREATE TABLE c LIKE a;
INSERT INTO c (id, s, bin) VALUES (1, REPEAT('山', 300), 0x00), (2, '', 0xFF2F), (3, 'null', ''), (4, NULL, NULL), (5, 'a:b', 0x01);
-- step
UPDATE a SET d = NULL, s = 'moved' WHERE id % 7 = 0;
UPDATE b SET ts = ts + INTERVAL 1 HOUR WHERE id % 7 = 0;
DELETE FROM b WHERE id % 5 = 0;
UPDATE c SET n = 1;
