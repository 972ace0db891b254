package io.lakehop.mysql.encode;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.lakehop.model.config.RowFilter;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Tests encoded rows with a table's {@code where}. Thread-safe. */
public final class EncodedFilter {
  public static final EncodedFilter ALL = new EncodedFilter(null);

  private static final JsonFactory JSON = new JsonFactory();

  private final @Nullable RowFilter filter;
  private final int[] positions;

  /** A null filter keeps all rows. */
  public EncodedFilter(@Nullable RowFilter filter) {
    this.filter = filter;
    this.positions = filter == null ? new int[0] : filter.positions();
  }

  public boolean keepsAll() {
    return filter == null;
  }

  /** A row of which only the key is known may be one that was kept. */
  public boolean keeps(EncodedRow row) {
    if (filter == null || row.value().length == 0) {
      return true;
    }
    String[] cells = RowCells.pick(row.value(), positions);
    @Nullable String[] values = new String[cells.length];
    for (int i = 0; i < cells.length; i++) {
      values[i] =
          cells[i].equals(RowCells.NULL)
              ? null
              : cells[i].startsWith("\"") ? text(cells[i]) : cells[i];
    }
    return filter.keeps(values);
  }

  private static String text(String quoted) {
    try (JsonParser parser = JSON.createParser(quoted)) {
      return parser.nextTextValue();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
