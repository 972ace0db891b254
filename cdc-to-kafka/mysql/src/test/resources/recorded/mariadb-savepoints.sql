-- After a write that it can't roll back, MariaDB logs the undone rows too, and then ROLLBACK TO.
-- MySQL 8.4 leaves those rows out.

CREATE TABLE t (id INT PRIMARY KEY);
--> statement CREATE TABLE t (id INT PRIMARY KEY)
--> end
CREATE TABLE plain (id INT PRIMARY KEY) ENGINE = MyISAM;
--> statement CREATE TABLE plain (id INT PRIMARY KEY) ENGINE = MyISAM
--> end

BEGIN;
INSERT INTO plain VALUES (1);
--> INSERT plain {"id":1}
--> end
INSERT INTO t VALUES (1);
--> INSERT t {"id":1}
SAVEPOINT s;
INSERT INTO t VALUES (2);
--> INSERT t {"id":2}
ROLLBACK TO s;
--> unknown t: a transaction went back to a savepoint after its rows were logged
COMMIT;
--> end
