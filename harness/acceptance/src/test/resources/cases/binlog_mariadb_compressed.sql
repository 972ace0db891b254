-- MariaDB compresses single events.
-- server: mariadb
-- before
CREATE TABLE t (id INT PRIMARY KEY, v TEXT);
CREATE TABLE u LIKE t;
INSERT INTO t VALUES (1, REPEAT('a', 900)), (2, REPEAT('b', 900));
INSERT INTO u SELECT * FROM t;
-- step
SET GLOBAL log_bin_compress = ON, GLOBAL log_bin_compress_min_len = 10;
INSERT INTO t VALUES (3, REPEAT('c', 900));
UPDATE t SET v = REPEAT('d', 900) WHERE id = 1;
DELETE FROM t WHERE id = 2;
TRUNCATE TABLE u;
SET GLOBAL log_bin_compress = OFF;
