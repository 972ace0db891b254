-- A checksum tool logs a statement that reads a mirrored table and writes only to a table of its own.
-- It may name a view, here by a column's name, and keep its table in the mirrored database.
-- reads: once for t|bystander
-- before
CREATE DATABASE IF NOT EXISTS checksum_tool;
CREATE TABLE IF NOT EXISTS checksum_tool.sums (name VARCHAR(64) PRIMARY KEY, n BIGINT, crc BIGINT);
CREATE TABLE t (id INT PRIMARY KEY, v INT);
CREATE TABLE bystander (id INT PRIMARY KEY);
INSERT INTO t VALUES (1, 10), (2, 20);
INSERT INTO bystander VALUES (1);
CREATE VIEW v AS SELECT 1 AS one;
CREATE TABLE checksums (db CHAR(64), tbl CHAR(64), this_crc BIGINT, PRIMARY KEY (db, tbl));
-- step
SET SESSION binlog_format = 'STATEMENT';
REPLACE INTO checksum_tool.sums SELECT 't', COUNT(*), BIT_XOR(CRC32(v)) FROM t;
DELETE FROM checksums WHERE db = 'd' AND tbl = 't';
SET SESSION binlog_format = 'ROW';
UPDATE t SET v = v + 1;
INSERT INTO bystander VALUES (2);
