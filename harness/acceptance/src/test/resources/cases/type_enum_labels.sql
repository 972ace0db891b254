-- The catalog prints ? for an emoji, and escapes some characters.
-- before
CREATE TABLE t (id INT PRIMARY KEY, e ENUM('a🙂', 'what?', 'back\\slash', 'two\nlines', '') CHARSET utf8mb4, s SET('🙂', 'é', '''') CHARSET utf8mb4, l ENUM('€') CHARSET latin1);
INSERT INTO t VALUES (1, 1, 7, 1), (2, 2, 1, 1), (3, 3, 2, 1), (4, 4, 4, 1), (5, 5, 0, 1);
-- step
INSERT INTO t SELECT id + 100, e, s, l FROM t;
