-- ZEROFILL and display widths change what SELECT prints, not the value.
-- before
CREATE TABLE t (id INT(6) ZEROFILL PRIMARY KEY, a DECIMAL(8,2) ZEROFILL, b FLOAT(7,2), c DOUBLE(12,3) ZEROFILL, d DECIMAL(4,4), e DECIMAL(40,1) ZEROFILL, f DOUBLE);
INSERT INTO t VALUES (0, 0, 1.1, 0.1, -0.0001, 0.5, -0e0), (42, 0.5, -99999.99, 12.345, 0, 100, 5e-324);
-- step
INSERT INTO t SELECT id + 100, a, b, c, d, e, f FROM t;
