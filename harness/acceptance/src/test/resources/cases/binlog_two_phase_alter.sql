-- MariaDB can log an ALTER when it begins, and again when it ends.
-- server: mariadb
-- reads: once
-- before
CREATE TABLE t (id INT PRIMARY KEY, a INT);
INSERT INTO t VALUES (1, 10);
-- step
SET SESSION binlog_alter_two_phase = ON;
ALTER TABLE t ADD b INT, RENAME COLUMN a TO c;
INSERT INTO t VALUES (2, 20, 200);
