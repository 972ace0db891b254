package io.lakehop.hive.warehouse;

import io.lakehop.hive.files.HiveDefinition;
import io.lakehop.hive.files.HiveFolder;
import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.iceberg.metastore.MetastoreClient;
import io.lakehop.model.error.TableProblem;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Probes which partition values a metastore can store. Hive's own schema for MySQL holds only
 * Latin-1, and refuses other text or stores question marks. No API tells the charset.
 */
final class MetastoreCharset {
  private static final Logger LOG = LoggerFactory.getLogger(MetastoreCharset.class);
  private static final String THREE_BYTES = "北";
  private static final String FOUR_BYTES = "𠀀";

  private static final HiveDefinition PROBE =
      new HiveDefinition(
          List.of(new FieldSchema("a", "int", null)),
          List.of(new FieldSchema("p", "string", null)),
          Set.of());

  private final MetastoreClient metastore;
  private final Map<String, Boolean> tried = new ConcurrentHashMap<>();

  MetastoreCharset(MetastoreClient metastore) {
    this.metastore = metastore;
  }

  /**
   * Probes once for 3-byte and once for 4-byte UTF-8, on a temporary table, unless the real table
   * already has such a partition. If the probe can't run, the value counts as storable, and a later
   * refusal becomes the table's problem.
   */
  boolean canStore(String value, String database, String name, Supplier<HiveFolder> folder) {
    String sample = sampleOf(value);
    if (sample.isEmpty()) {
      return true;
    }
    Boolean known = tried.get(sample);
    if (known == null) {
      try {
        // A passing fault of the metastore looks like a refusal. A wrong "no" would be cached, and
        // put stand-ins into the table for good, so a "no" counts only if a second probe agrees.
        known =
            isIn(database, name, sample)
                || probe(sample, database, folder.get())
                || probe(sample, database, folder.get());
      } catch (TableProblem e) {
        LOG.warn("Could not try what text the metastore keeps", e);
        known = true;
      }
      tried.put(sample, known);
    }
    return known;
  }

  private static String sampleOf(String text) {
    int highest = text.codePoints().max().orElse(0);
    return highest <= 0xff ? "" : Character.isBmpCodePoint(highest) ? THREE_BYTES : FOUR_BYTES;
  }

  private boolean isIn(String database, String name, String sample) {
    return metastore.table(database, name).isPresent()
        && metastore.partitionNames(database, name).stream()
            .anyMatch(partition -> sampleOf(partition).equals(sample));
  }

  private boolean probe(String sample, String database, HiveFolder folder) {
    Path location = folder.resolve(HiveFolder.EMPTY);
    String name = HiveNames.interim(location.toString());
    Table table = PROBE.table(database, name, metastore.user(), location.toString());
    metastore.ensureDatabase(database, folder.resolve("").getParent());
    metastore
        .table(database, name)
        .ifPresent(leftOver -> metastore.run(thrift -> thrift.drop_table(database, name, false)));
    metastore.run(thrift -> thrift.create_table(table));
    try {
      // If even ASCII is refused, the probe itself has failed, and this throws.
      add(table, "plain");
      try {
        add(table, sample);
        List<Partition> found = metastore.partitions(table, List.of("p=" + sample));
        return found.size() == 1 && found.get(0).getValues().equals(List.of(sample));
      } catch (TableProblem refused) {
        return false;
      }
    } finally {
      metastore.run(thrift -> thrift.drop_table(database, name, false));
    }
  }

  private void add(Table table, String value) {
    Partition partition = PROBE.partition(table, List.of(value), table.getSd().getLocation());
    metastore.run(thrift -> thrift.add_partitions(List.of(partition)));
  }
}
