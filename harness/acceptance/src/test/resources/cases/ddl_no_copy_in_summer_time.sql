-- What InnoDB does in place converts no value, though the session's zone is in the binlog.
-- reads: once
-- before
CREATE TABLE t (id INT PRIMARY KEY, n INT, old INT, seen TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP);
CREATE TABLE steady (id INT PRIMARY KEY, n INT, twice BIGINT AS (id * 2) STORED);
INSERT INTO t VALUES (1, 1, 1, FROM_UNIXTIME(1729992600));
INSERT INTO steady (id) VALUES (1);
-- step
SET time_zone = 'Case/Summer';
ALTER TABLE t ADD note TEXT, DROP old, RENAME COLUMN n TO m;
CREATE INDEX by_m ON t (m);
OPTIMIZE TABLE t;
ALTER TABLE steady ADD note TEXT, ALGORITHM = COPY;
INSERT INTO t (id) VALUES (2);
INSERT INTO steady (id) VALUES (2);
