-- A configured key of every kind of column is shared for a moment, and then only under its collation.
-- config t: {key: [n, s, b, at, d, e, flag]}
-- before
SET time_zone = '+00:00';
CREATE TABLE t (n BIGINT UNSIGNED, s VARCHAR(9) CHARSET latin1, b BINARY(3), at TIMESTAMP(2) NULL, d DECIMAL(50,2), e ENUM('x', 'y'), flag BIT, v TEXT, KEY (n, s, b, at, d, e, flag));
INSERT INTO t VALUES (18446744073709551615, 'é''"', x'00ff', '2024-01-02 03:04:05.6', -1.5, 'y', 1, 'first'), (1, 'a', '', '2024-01-02', 0, 'x', 0, 'first');
-- step
BEGIN;
INSERT INTO t SELECT n, s, b, at, d, e, flag, 'passing' FROM t;
DELETE FROM t WHERE v = 'passing';
COMMIT;
INSERT INTO t SELECT n, UPPER(s), b, at, d, e, flag, 'other' FROM t;
