-- Beside a table without transactions, rows that were rolled back stay in the binlog.
-- before
CREATE TABLE t (id INT PRIMARY KEY);
CREATE TABLE plain (id INT PRIMARY KEY) ENGINE = MyISAM;
-- step
BEGIN;
INSERT INTO t VALUES (1);
SAVEPOINT s;
INSERT INTO t VALUES (2);
INSERT INTO plain VALUES (1);
ROLLBACK TO s;
COMMIT;
FLUSH BINARY LOGS;
INSERT INTO t VALUES (3);
