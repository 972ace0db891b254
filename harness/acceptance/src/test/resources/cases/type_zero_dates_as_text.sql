-- The column setting keeps them, in a key too.
-- config t: {columns: {zero-dates-as-text: [text_a, text_b, text_c]}}
-- before
SET sql_mode = 'ALLOW_INVALID_DATES';
CREATE TABLE t (text_a DATE, id INT, text_b DATETIME(3), text_c TIMESTAMP NULL, d DATE, PRIMARY KEY (text_a, id));
INSERT INTO t VALUES
  ('0000-00-00', 1, '0000-00-00', '0000-00-00', '2023-02-29'),
  ('2021-02-30', 1, '2021-00-09 01:00:00.5', '2021-01-01', '2024-02-29'),
  ('2021-07-00', 1, NULL, NULL, '0000-01-01');
-- step
SET sql_mode = 'ALLOW_INVALID_DATES';
INSERT INTO t SELECT text_a, 2, text_b, text_c, d FROM t;
