-- Several changes in a row, with writes between them, none of which touches a value.
-- reads: once
-- before
CREATE TABLE t (id INT PRIMARY KEY, a INT, b VARCHAR(5), e ENUM('x', 'y'), d DECIMAL(5,2), at DATETIME, gone TEXT);
CREATE TABLE emptied (id INT PRIMARY KEY);
INSERT INTO t VALUES (1, 10, 'one', 'x', 1.25, '2024-01-02 03:04:05', 'g'), (2, 20, 'two', 'y', -999.99, NULL, 'g');
INSERT INTO emptied VALUES (1), (2);
-- step
ALTER TABLE t ADD z TEXT CHARSET latin1 FIRST, RENAME COLUMN a TO `A.1`, DROP gone;
INSERT INTO t VALUES ('é', 3, 30, 'three', 'x', 3, NULL);
ALTER TABLE t MODIFY id BIGINT, CHANGE b bb TEXT AFTER z, MODIFY e ENUM('x', 'y', 'it''s'), MODIFY d DECIMAL(12,2), MODIFY at DATETIME(3);
INSERT INTO t (id, e, d, at) VALUES (5000000000, 'it''s', 1234567890.12, '2024-01-02 03:04:05.678');
UPDATE t SET z = 'two' WHERE id = 2;
ALTER TABLE t DEFAULT CHARSET latin1, ADD INDEX (d), ALGORITHM = COPY;
ALTER TABLE t ADD (j JSON, ts TIMESTAMP NULL DEFAULT NULL, n VARCHAR(9) DEFAULT NULL COMMENT 'DROP, a');
UPDATE t SET n = 'ü', j = '[1]' WHERE id = 3;
TRUNCATE emptied;
INSERT INTO emptied VALUES (2), (3);
