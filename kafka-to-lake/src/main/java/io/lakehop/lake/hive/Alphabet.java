package io.lakehop.lake.hive;

import io.lakehop.contract.error.TableProblem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;

/**
 * Finds out which partition values a metastore keeps. The schema that Hive ships for MySQL holds
 * only Latin-1, and refuses other text or stores question marks. Nothing tells that but a try.
 */
public final class Alphabet {
  private static final String THREE_BYTES = "北";
  private static final String FOUR_BYTES = "𠀀";

  private final MetastoreClient metastore;
  private final Map<String, Boolean> tried = new ConcurrentHashMap<>();

  public Alphabet(MetastoreClient metastore) {
    this.metastore = metastore;
  }

  /**
   * The first value of a kind is tried on a table of its own, in the database and the folder that
   * are given.
   */
  public boolean has(String value, String database, Supplier<HiveFolder> folder) {
    int highest = value.codePoints().max().orElse(0);
    if (highest <= 0xff) {
      return true;
    }
    String sample = Character.isBmpCodePoint(highest) ? THREE_BYTES : FOUR_BYTES;
    Boolean known = tried.get(sample);
    if (known == null) {
      known = keeps(sample, database, folder.get());
      tried.put(sample, known);
    }
    return known;
  }

  private boolean keeps(String sample, String database, HiveFolder folder) {
    Path location = folder.resolve(HiveFolder.EMPTY);
    String name = HiveNames.interim(location.toString());
    HiveDefinition definition =
        new HiveDefinition(
            List.of(new FieldSchema("a", "int", null)),
            List.of(new FieldSchema("p", "string", null)),
            Set.of());
    Table table = definition.table(database, name, metastore.user(), location.toString());
    metastore.ensureDatabase(database, folder.resolve("").getParent());
    metastore
        .table(database, name)
        .ifPresent(leftOver -> metastore.run(thrift -> thrift.drop_table(database, name, false)));
    metastore.run(thrift -> thrift.create_table(table));
    try {
      // A refusal of plain text is a failure, and no answer.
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
    Partition partition =
        new Partition(
            List.of(value),
            table.getDbName(),
            table.getTableName(),
            0,
            0,
            table.getSd(),
            new HashMap<>());
    metastore.run(thrift -> thrift.add_partitions(List.of(partition)));
  }
}
