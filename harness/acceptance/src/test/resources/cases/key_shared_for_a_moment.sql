-- MySQL lets a configured key be held twice within a transaction.
-- config t: {key: [k]}
-- before
CREATE TABLE t (k INT, v INT);
INSERT INTO t VALUES (1, 10), (2, 20), (3, 30);
-- step
UPDATE t SET k = k + 1;
-- step
BEGIN;
INSERT INTO t VALUES (2, 11);
DELETE FROM t WHERE v = 10;
COMMIT;
