-- Rows change tables with no row events, also as pt-online-schema-change does it.
-- before
CREATE TABLE t (id INT PRIMARY KEY, v INT) PARTITION BY RANGE (id)
  (PARTITION low VALUES LESS THAN (10), PARTITION high VALUES LESS THAN MAXVALUE);
CREATE TABLE a (id INT PRIMARY KEY, v INT);
CREATE TABLE b (id INT PRIMARY KEY, s TEXT);
INSERT INTO t VALUES (1, 1), (11, 11);
INSERT INTO a VALUES (2, 2), (3, 3);
INSERT INTO b VALUES (7, 'b');
-- step
ALTER TABLE t EXCHANGE PARTITION low WITH TABLE a;
ALTER TABLE t TRUNCATE PARTITION high;
CREATE TABLE _b_new (id INT PRIMARY KEY, s TEXT);
ALTER TABLE _b_new CHANGE s text_of TEXT;
INSERT INTO _b_new SELECT * FROM b;
RENAME TABLE b TO _b_old, _b_new TO b;
-- step
DROP TABLE _b_old;
RENAME TABLE a TO spare, b TO a, spare TO b;
ALTER TABLE t RENAME TO _only_new;
