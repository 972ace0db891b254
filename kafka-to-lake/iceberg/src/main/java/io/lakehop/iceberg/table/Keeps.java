package io.lakehop.iceberg.table;

import io.lakehop.model.config.ChangeTracking;
import io.lakehop.model.schema.Mode;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** What a mirror's lake table holds beyond MySQL's present rows. No topic could bring that back. */
public enum Keeps {
  NOTHING(null),
  DELETED_ROWS(AddedColumns.DELETED_AT),
  VERSIONS(AddedColumns.VALID_TO);

  private static final String PROPERTY = "lakehop.keeps";
  private static final String CHANGE_COLUMNS = "lakehop.change-columns";

  private final @Nullable String endColumn;

  Keeps(@Nullable String endColumn) {
    this.endColumn = endColumn;
  }

  /** The column that is NULL in exactly the rows that MySQL has. */
  public Optional<String> endColumn() {
    return Optional.ofNullable(endColumn);
  }

  public static Keeps of(Mode mode, ChangeTracking tracking) {
    if (mode != Mode.MIRROR) {
      return NOTHING;
    }
    return tracking.hasHistory() ? VERSIONS : tracking.keepsDeleted() ? DELETED_ROWS : NOTHING;
  }

  public static Keeps of(Table table) {
    return valueOf(
        table.properties().getOrDefault(PROPERTY, NOTHING.name()).toUpperCase(Locale.ROOT));
  }

  public static boolean hasChangeColumns(Table table) {
    return Boolean.parseBoolean(table.properties().get(CHANGE_COLUMNS));
  }

  /** The properties that say what a table tracks. A table that never tracked changes gets none. */
  public static Map<String, String> properties(Destination wanted, Map<String, String> given) {
    return wanted.keeps() == NOTHING && !wanted.hasChangeColumns() && !given.containsKey(PROPERTY)
        ? Map.of()
        : Map.of(
            PROPERTY,
            wanted.keeps().name().toLowerCase(Locale.ROOT),
            CHANGE_COLUMNS,
            Boolean.toString(wanted.hasChangeColumns()));
  }
}
