-- Only the server knows what these cascades do: an accent, a trailing space, a generated column, a shared one.
-- before
CREATE TABLE word (id VARCHAR(9) PRIMARY KEY) CHARSET utf8mb4 COLLATE utf8mb4_general_ci;
CREATE TABLE accented (id INT PRIMARY KEY, word VARCHAR(9), FOREIGN KEY (word) REFERENCES word (id) ON DELETE CASCADE) CHARSET utf8mb4 COLLATE utf8mb4_general_ci;
CREATE TABLE plain (id INT PRIMARY KEY, word VARCHAR(9), FOREIGN KEY (word) REFERENCES word (id) ON DELETE CASCADE) CHARSET utf8mb4 COLLATE utf8mb4_general_ci;
CREATE TABLE a (id INT PRIMARY KEY);
CREATE TABLE b (id INT PRIMARY KEY);
CREATE TABLE computed (id INT PRIMARY KEY, a INT, twice INT AS (a * 2) VIRTUAL, FOREIGN KEY (a) REFERENCES a (id) ON UPDATE CASCADE ON DELETE CASCADE);
CREATE TABLE shared (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES a (id) ON DELETE SET NULL, FOREIGN KEY (up) REFERENCES b (id) ON DELETE CASCADE);
INSERT INTO word VALUES ('e'), ('o'), ('ü');
INSERT INTO accented VALUES (1, 'é'), (2, 'o '), (3, 'ü');
INSERT INTO plain VALUES (1, 'E'), (2, 'u');
INSERT INTO a VALUES (1), (2);
INSERT INTO b VALUES (2);
INSERT INTO computed (id, a) VALUES (1, 1);
INSERT INTO shared VALUES (1, 2);
-- step
DELETE FROM word WHERE id IN ('e', 'o');
UPDATE a SET id = 9 WHERE id = 1;
DELETE FROM a WHERE id = 2;
-- step
DELETE FROM word;
