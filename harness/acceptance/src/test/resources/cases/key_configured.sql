-- A key from the config, on columns that have no index.
-- config t: {key: [B, a]}
-- before
CREATE TABLE t (a INT, b VARCHAR(4), v INT);
INSERT INTO t VALUES (1, 'x', 0), (2, 'x', 0), (1, 'y', 0), (3, 'z', 0);
-- step
UPDATE t SET a = 9 WHERE a = 2;
DELETE FROM t WHERE b = 'y';
