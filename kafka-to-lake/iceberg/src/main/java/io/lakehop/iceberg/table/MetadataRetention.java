package io.lakehop.iceberg.table;

import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;

/**
 * Decides who deletes a table's old metadata files. Iceberg keeps a fixed count, which on a busy
 * table is a few minutes' worth, while some engines need one file for a whole query. So table
 * maintenance deletes them by age instead.
 */
public final class MetadataRetention {
  private static final String BY_AGE = "lakehop.deletes-old-metadata";
  private static final String BY_COUNT = TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED;
  private static final String COUNT = TableProperties.METADATA_PREVIOUS_VERSIONS_MAX;
  private static final String LOGGED = "20";

  private MetadataRetention() {}

  public static boolean isDeletedByAge(Table table) {
    return Boolean.parseBoolean(table.properties().get(BY_AGE));
  }

  public static boolean isDeleted(Table table) {
    return isDeletedByAge(table) || Boolean.parseBoolean(table.properties().get(BY_COUNT));
  }

  /**
   * The properties to set on a table that has the {@code given} ones. A user's choice, in the
   * config or on their own table, is kept. {@code isShared} says that catalog branches may need the
   * files.
   */
  public static Map<String, String> properties(
      Destination wanted, Map<String, String> given, boolean isShared) {
    boolean isLedger = wanted.place().isHive();
    Map<String, String> configured = isLedger ? Map.of() : wanted.options().icebergProperties();
    boolean isOurs =
        Ownership.isUnclaimed(given)
            ? !given.containsKey(BY_COUNT)
            : given.containsKey(BY_AGE)
                || (Boolean.parseBoolean(given.get(BY_COUNT)) && LOGGED.equals(given.get(COUNT)));
    if (configured.containsKey(BY_COUNT) || !isOurs) {
      return given.containsKey(BY_AGE) ? Map.of(BY_AGE, "false") : Map.of();
    }
    boolean deletes =
        isLedger
            || !(isShared
                || "false"
                    .equalsIgnoreCase(
                        configured.getOrDefault(
                            TableProperties.GC_ENABLED, given.get(TableProperties.GC_ENABLED))));
    boolean byAge = !isLedger && wanted.options().upkeep().isOn();
    return Map.of(
        BY_AGE,
        Boolean.toString(deletes && byAge),
        BY_COUNT,
        Boolean.toString(deletes && !byAge),
        COUNT,
        given.getOrDefault(COUNT, LOGGED));
  }
}
