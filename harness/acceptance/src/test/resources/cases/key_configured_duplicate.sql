-- MySQL does not enforce a configured key. A duplicate comes and goes, and the first row must outlive it.
-- blocked t in steps 1: Two rows have the same key
-- config t: {key: [code]}
-- before
CREATE TABLE t (code INT NOT NULL, s VARCHAR(9), KEY (code));
INSERT INTO t VALUES (1, 'first'), (2, 'keep');
-- step
INSERT INTO t VALUES (2, 'passing');
-- step
DELETE FROM t WHERE s = 'passing';
ALTER TABLE t COMMENT 'Any DDL has a blocked table tried again.';
