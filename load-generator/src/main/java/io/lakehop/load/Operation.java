package io.lakehop.load;

/** What a change does to its row. */
enum Operation {
  INSERT,
  UPDATE,
  DELETE
}
