package io.lakehop.lake.catalog;

import java.util.UUID;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.OutputFile;

/** Names a table's new files. */
public final class DataPaths {
  private static final int MAX_FOLDER_NAME = 200;

  private DataPaths() {}

  /** Readers never parse the path, so a partition too long for a folder's name gets no folder. */
  public static OutputFile next(
      Table table, PartitionSpec spec, StructLike partition, String suffix) {
    String name = UUID.randomUUID() + suffix;
    boolean inFolder =
        spec.isPartitioned() && spec.partitionToPath(partition).length() <= MAX_FOLDER_NAME;
    return table
        .io()
        .newOutputFile(
            inFolder
                ? table.locationProvider().newDataLocation(spec, partition, name)
                : table.locationProvider().newDataLocation(name));
  }
}
