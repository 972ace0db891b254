-- A BLACKHOLE table logs rows and keeps none.
-- server: mysql8
-- blocked t in steps 1: It is a BLACKHOLE table
-- before
CREATE TABLE t (id INT PRIMARY KEY);
INSERT INTO t VALUES (1);
-- step
ALTER TABLE t ENGINE = BLACKHOLE;
INSERT INTO t VALUES (2);
-- step
ALTER TABLE t ENGINE = InnoDB;
INSERT INTO t VALUES (3);
