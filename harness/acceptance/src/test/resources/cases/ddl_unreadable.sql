-- DDL that Lakehop can't follow by its text, or never sees. It names a table that it leaves alone.
-- reads: once for other
-- before
CREATE TABLE t (id INT PRIMARY KEY, v INT);
CREATE TABLE unlogged LIKE t;
CREATE TABLE other LIKE t;
INSERT INTO t VALUES (1, 10);
INSERT INTO unlogged VALUES (1, 10);
INSERT INTO other VALUES (1, 10);
-- step
ALTER TABLE t ADD other TEXT(100), MODIFY v INT8 DEFAULT 5, ADD e ENUM('🙂') NOT NULL;
INSERT INTO t (id, other) VALUES (2, 'o');
SET sql_log_bin = 0;
ALTER TABLE unlogged ADD w INT DEFAULT 7 FIRST;
SET sql_log_bin = 1;
INSERT INTO unlogged (id) VALUES (2);
INSERT INTO other VALUES (2, 20);
