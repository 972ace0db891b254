-- In MariaDB's MSSQL mode, square brackets quote a name.
-- server: mariadb
-- before
CREATE TABLE t (id INT PRIMARY KEY);
INSERT INTO t VALUES (1), (2);
-- step
SET sql_mode = 'MSSQL';
TRUNCATE TABLE [t];
INSERT INTO [t] VALUES (3);
ALTER TABLE [t] ADD [a]]b] INT DEFAULT 4;
