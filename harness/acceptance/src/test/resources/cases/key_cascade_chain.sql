-- Cascades pass through tables, into the table itself, and by SET NULL.
-- reads: once
-- before
CREATE TABLE a (id INT PRIMARY KEY, code INT UNIQUE, v INT);
CREATE TABLE b (id INT PRIMARY KEY, a INT, FOREIGN KEY (a) REFERENCES a (code) ON DELETE CASCADE ON UPDATE SET NULL);
CREATE TABLE `c``s` (id INT PRIMARY KEY, b INT, FOREIGN KEY (b) REFERENCES b (id) ON DELETE SET NULL);
CREATE TABLE tree (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES tree (id) ON DELETE CASCADE);
INSERT INTO a VALUES (1, 10, 0), (2, 20, 0);
INSERT INTO b VALUES (1, 10), (2, 20);
INSERT INTO `c``s` VALUES (1, 1), (2, 2);
INSERT INTO tree VALUES (1, NULL), (2, 1), (3, 2), (4, NULL);
-- step
DELETE FROM a WHERE id = 1;
DELETE FROM tree WHERE id = 1;
-- step
UPDATE a SET code = 21;
