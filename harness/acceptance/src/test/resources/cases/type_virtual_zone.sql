-- A virtual column of a TIMESTAMP: the binlog has the writer's day, and SELECT the reader's.
-- blocked t in steps 0 1: Virtual column day may depend on the time zone
-- before
CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP NULL, day DATE AS (DATE(at)) VIRTUAL);
SET time_zone = '+08:00';
INSERT INTO t (id, at) VALUES (1, '2024-01-06 01:00:00');
-- step
SET time_zone = '+08:00';
INSERT INTO t (id, at) VALUES (2, '2024-01-06 01:00:00');
-- step
ALTER TABLE t DROP day, ADD stored_day DATE AS (DATE(at)) STORED;
ALTER TABLE t ADD is_set INT AS (IF(at IS NULL, NULL, 1)) VIRTUAL;
INSERT INTO t (id) VALUES (3);
