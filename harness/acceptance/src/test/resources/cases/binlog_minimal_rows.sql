-- A minimal row is completed from the row before it. What is not certain is read by its key.
-- reads: once for t
-- before
CREATE TABLE t (id INT PRIMARY KEY, v INT, w TEXT, touched DATETIME(6) DEFAULT NULL ON UPDATE CURRENT_TIMESTAMP(6));
CREATE TABLE computed (id INT PRIMARY KEY, v INT, w INT DEFAULT 5, twice INT AS (v * 2) VIRTUAL);
INSERT INTO t (id, v, w) VALUES (1, 10, 'one'), (2, 20, 'two'), (3, 30, 'three');
INSERT INTO computed (id, v) VALUES (1, 10);
-- step
SET SESSION binlog_row_image = 'MINIMAL';
UPDATE t SET v = NULL WHERE id = 1;
UPDATE t SET id = 7 WHERE id = 2;
DELETE FROM t WHERE id = 3;
UPDATE computed SET v = 11, id = 3;
INSERT INTO computed (id) VALUES (2);
-- step
SET SESSION binlog_row_image = 'NOBLOB';
UPDATE t SET v = 1;
