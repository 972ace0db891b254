-- Changes that rewrite values, or the bytes of a key, with no row events.
-- before
CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, e ENUM('x', 'y'), s SET('p', 'q'), c VARCHAR(9) CHARSET utf8mb4, f FLOAT, n INT);
CREATE TABLE k (at DATETIME, code VARCHAR(9), v INT, PRIMARY KEY (at, code));
CREATE TABLE u (a INT NOT NULL, b INT NOT NULL, UNIQUE KEY by_a (a));
INSERT INTO t VALUES (1, -5, 6, 'x', 'p,q', '名é', 0.1, NULL), (2, 300, 8, 'y', 'q', 'plain', 2.5, 1);
INSERT INTO k VALUES ('2024-01-02 03:04:05', 'a', 1), ('2024-01-02 03:04:05', 'b', 2);
INSERT INTO u VALUES (1, 1), (2, 2);
-- step
SET sql_mode = '';
ALTER TABLE t CHANGE a b TINYINT UNSIGNED, CHANGE b a INT;
ALTER TABLE t MODIFY e ENUM('y', 'z'), MODIFY s SET('q', 'p'), MODIFY f DOUBLE, MODIFY n INT NOT NULL, ADD g INT AS (a + 1);
ALTER TABLE t CONVERT TO CHARACTER SET latin1;
ALTER TABLE k MODIFY at DATETIME(3);
DELETE FROM k WHERE code = 'a';
ALTER TABLE k RENAME COLUMN code TO label;
ALTER TABLE u ADD UNIQUE KEY by_b (b);
DROP INDEX by_a ON u;
INSERT INTO u VALUES (1, 3);
DELETE FROM u WHERE b = 1;
