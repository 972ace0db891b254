-- Keys that differ in MySQL and are one string in Unicode: two codes for one sign, and two emoji kept as halves.
-- server: mariadb
-- blocked t in steps 1: has no spelling of its own in Unicode
-- blocked u in steps 0 1: has no spelling of its own in Unicode
-- before
CREATE TABLE t (k VARCHAR(4) CHARSET cp932 COLLATE cp932_bin PRIMARY KEY, v INT);
CREATE TABLE u (k VARCHAR(4) CHARSET utf8mb3 COLLATE utf8mb3_bin PRIMARY KEY, v INT);
INSERT INTO t VALUES (x'81E0', 1);
INSERT INTO u VALUES (x'EDA0BDEDB982', 1);
-- step
INSERT INTO t VALUES (x'8790', 2);
INSERT INTO u VALUES (x'EDA0BDEDB880', 2);
-- step
DELETE FROM t WHERE v = 2;
DELETE FROM u WHERE v = 2;
ALTER TABLE t FORCE;
DROP TABLE u;
