package io.lakehop.iceberg.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.config.Store;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A lake table's name in its store.
 *
 * @param folder a Hive table's folder; for Iceberg null, unless the table is not in the catalog yet
 * @param userPartitionKeys the partition columns of a Hive table that users made
 */
public record LakeTableId(
    Store store,
    String database,
    String name,
    @Nullable String folder,
    List<String> userPartitionKeys)
    implements Serializable {
  /** For an Iceberg table. */
  public LakeTableId(Store store, String database, String name) {
    this(store, database, name, null, List.of());
  }

  public LakeTableId in(String location) {
    return new LakeTableId(store, database, name, location, userPartitionKeys);
  }

  public boolean isHive() {
    return store == Store.HIVE;
  }

  public String requireFolder() {
    return requireNonNull(folder);
  }

  /** Advice on how to remove the table so that it can be created again, as part of a sentence. */
  public String howToDrop() {
    return !isHive() ? "drop it" : "drop it and delete " + folder;
  }

  @Override
  public String toString() {
    return database + "." + name;
  }
}
