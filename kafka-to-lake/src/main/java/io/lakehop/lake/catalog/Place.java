package io.lakehop.lake.catalog;

import static java.util.Objects.requireNonNull;

import io.lakehop.contract.wire.Store;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A lake table's name in its store.
 *
 * @param folder where a Hive table's files are; null in Iceberg, whose catalog knows
 */
public record Place(Store store, String database, String name, @Nullable String folder)
    implements Serializable {

  public boolean isHive() {
    return store == Store.HIVE;
  }

  public String requireFolder() {
    return requireNonNull(folder);
  }

  /** The step that lets the table be made afresh, as part of a sentence. */
  public String howToDrop() {
    return folder == null ? "drop it" : "drop it and delete " + folder;
  }

  @Override
  public String toString() {
    return database + "." + name;
  }
}
