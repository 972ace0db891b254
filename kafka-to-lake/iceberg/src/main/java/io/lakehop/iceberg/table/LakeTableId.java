package io.lakehop.iceberg.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.config.Store;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A lake table's name in its store.
 *
 * @param folder where a Hive table's files are; in Iceberg null, unless the catalog is yet to have
 *     the table
 * @param givenKeys the partition columns of a Hive table that users made
 */
public record LakeTableId(
    Store store, String database, String name, @Nullable String folder, List<String> givenKeys)
    implements Serializable {
  /** For an Iceberg table. */
  public LakeTableId(Store store, String database, String name) {
    this(store, database, name, null, List.of());
  }

  public LakeTableId in(String location) {
    return new LakeTableId(store, database, name, location, givenKeys);
  }

  public boolean isHive() {
    return store == Store.HIVE;
  }

  public String requireFolder() {
    return requireNonNull(folder);
  }

  /** The step that lets the table be made afresh, as part of a sentence. */
  public String howToDrop() {
    return !isHive() ? "drop it" : "drop it and delete " + folder;
  }

  @Override
  public String toString() {
    return database + "." + name;
  }
}
