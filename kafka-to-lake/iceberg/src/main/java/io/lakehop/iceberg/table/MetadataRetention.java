package io.lakehop.iceberg.table;

import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;

/**
 * Who deletes a table's earlier metadata files. Iceberg goes by their count, which on a busy table
 * is a few minutes' worth, and some engines hold on to one for a whole query. So upkeep does it, by
 * their age.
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
   * The properties for a table that has those given. What users chose, in the config or for a table
   * of their own, stays.
   *
   * @param isShared whether other references of the catalog may need those files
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
