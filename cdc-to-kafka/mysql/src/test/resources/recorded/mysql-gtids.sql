-- MySQL's transactions that have a tagged GTID, or none.
-- It leaves gtid_mode at ON_PERMISSIVE, since under ON the server sends no transaction without a GTID.

CREATE TABLE t (id INT PRIMARY KEY);
SET gtid_next = 'AUTOMATIC:tag';
INSERT INTO t VALUES (1);
SET gtid_next = 'AUTOMATIC';

SET GLOBAL gtid_mode = ON_PERMISSIVE;
SET GLOBAL gtid_mode = OFF_PERMISSIVE;
INSERT INTO t VALUES (2);
SET GLOBAL gtid_mode = ON_PERMISSIVE;

SET gtid_next = 'AUTOMATIC:tag';
INSERT INTO t VALUES (3);
SET gtid_next = 'AUTOMATIC';
