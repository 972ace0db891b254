package io.lakehop.mysql.ddl;

import io.lakehop.model.schema.Column;
import io.lakehop.mysql.schema.DefinitionComparison;
import io.lakehop.mysql.schema.MySqlType;
import java.text.Normalizer;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Recognizes the type changes that leave each of a column's values in the lake unchanged. */
final class TypeWidening {
  private static final List<String> INTEGERS =
      List.of("tinyint", "smallint", "mediumint", "int", "bigint");
  private static final Map<String, Long> CAPACITIES =
      Map.of("tiny", 0xFFL, "", 0xFFFFL, "medium", 0xFF_FFFFL, "long", 0xFFFF_FFFFL);
  private static final int WIDEST_CHARACTER = 4;

  private TypeWidening() {}

  static boolean keepsValues(Column before, Column after) {
    if (DefinitionComparison.haveSameType(before, after)) {
      return true;
    }
    MySqlType from = MySqlType.of(before);
    MySqlType to = MySqlType.of(after);
    boolean keepsSigns = from.unsigned() || !to.unsigned();
    if (from.isInteger() && to.isInteger()) {
      int growth = INTEGERS.indexOf(to.name()) - INTEGERS.indexOf(from.name());
      return keepsSigns && growth >= (from.unsigned() == to.unsigned() ? 0 : 1);
    }
    if (from.family() != to.family() || !Objects.equals(before.charset(), after.charset())) {
      return false;
    }
    return switch (from.family()) {
      case DECIMAL -> keepsSigns && from.scale() == to.scale() && from.size() <= to.size();
      case BIT -> from.size() > 1 && from.size() <= to.size();
      case DATETIME, TIMESTAMP -> from.size() <= to.size();
      case ENUM, SET -> Collections.indexOfSubList(after.labels(), before.labels()) == 0;
      case TEXT, BYTES -> holdsAll(to, from);
      case SMALL_INTEGER, INTEGER, BIG_INTEGER, YEAR, FLOAT, DOUBLE, DATE, TIME -> false;
      case JSON, PADDED_BYTES, UUID, INET4, INET6 -> false;
    };
  }

  /** A table copy matches labels by text, and a collation may treat two labels as equal. */
  static boolean mayMergeLabels(Column column) {
    return column.labels().stream()
            .map(
                label -> Normalizer.normalize(label, Normalizer.Form.NFKD).replaceAll("\\p{M}", ""))
            .map(label -> label.toUpperCase(Locale.ROOT))
            .distinct()
            .count()
        < column.labels().size();
  }

  /** Only a CHAR fits into a CHAR, since that type drops trailing spaces. */
  private static boolean holdsAll(MySqlType to, MySqlType from) {
    if (to.name().matches("(var)?char|varbinary")) {
      return from.size() > 0
          && from.size() <= to.size()
          && (to.name().equals(from.name()) || to.name().equals("varchar"));
    }
    long needed =
        from.size() > 0
            ? Math.min(0xFFFF, (long) from.size() * WIDEST_CHARACTER)
            : capacity(from).orElse(Long.MAX_VALUE);
    return needed <= capacity(to).orElse(0L);
  }

  private static Optional<Long> capacity(MySqlType type) {
    return Optional.ofNullable(CAPACITIES.get(type.name().replaceFirst("(text|blob)$", "")));
  }
}
