package io.lakehop.verify.compare;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** One side of a {@link TableComparison}. */
interface RowSource {
  void scan(Consumer<TextRow> each) throws IOException, SQLException;

  /** Gives the rows with these keys, and perhaps others. */
  default void lookUp(Collection<List<String>> keys, Consumer<TextRow> each)
      throws IOException, SQLException {
    scan(each);
  }
}
