-- DDL that leaves the columns alone stops nothing, and a new table joins by itself.
-- before
CREATE TABLE t (id INT PRIMARY KEY, v INT);
INSERT INTO t VALUES (1, 10), (2, 20);
-- step
CREATE INDEX by_v ON t (v);
ALTER TABLE t COMMENT 'noted', ALTER v SET DEFAULT 3;
CREATE VIEW seen AS SELECT * FROM t;
CREATE TABLE u (PRIMARY KEY (id)) SELECT * FROM t;
INSERT INTO t (id) VALUES (3);
-- step
ALTER TABLE t MODIFY v INT NOT NULL;
DROP TABLE u;
CREATE TABLE u LIKE t;
INSERT INTO u VALUES (7, 70);
