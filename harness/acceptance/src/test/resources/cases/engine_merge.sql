-- A MERGE table shares its rows with others, and the binlog names only the table that was written.
-- blocked whole in steps 0 1 2: It is a MERGE table
-- before
CREATE TABLE part (id INT PRIMARY KEY) ENGINE = MyISAM;
CREATE TABLE whole (id INT PRIMARY KEY) ENGINE = MRG_MyISAM UNION = (part) INSERT_METHOD = LAST;
INSERT INTO part VALUES (1);
-- step
INSERT INTO part VALUES (2);
-- step
INSERT INTO whole VALUES (3);
-- step
TRUNCATE whole;
INSERT INTO part VALUES (4);
DROP TABLE whole;
