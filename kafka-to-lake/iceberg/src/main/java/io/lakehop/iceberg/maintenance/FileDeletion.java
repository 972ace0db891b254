package io.lakehop.iceberg.maintenance;

import io.lakehop.model.config.UpkeepOptions;
import io.lakehop.model.error.Causes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.io.BulkDeletionFailureException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.apache.iceberg.util.PropertyUtil;

/** Deletes files and checks the result: Iceberg only logs a refusal, and can skip deletes. */
public final class FileDeletion {
  private static final String SKIPPED =
      "its storage's client skips deletes, as under s3.delete-enabled=false. Have the catalog allow them, or set `upkeep: false` if it deletes files itself";

  private FileDeletion() {}

  /** Throws if the first file still exists afterwards. */
  static void run(FileIO io, Collection<String> files) {
    if (files.isEmpty()) {
      return;
    }
    try {
      if (io instanceof SupportsBulkOperations bulk) {
        bulk.deleteFiles(files);
      } else {
        files.forEach(io::deleteFile);
      }
    } catch (BulkDeletionFailureException withNoCause) {
      files.forEach(io::deleteFile);
    }
    String sample = files.iterator().next();
    if (io.newInputFile(sample).exists()) {
      throw new UncheckedIOException(
          new IOException(
              "%s is still there after its deletion: %s"
                  .formatted(
                      sample, skipsDeletes(io) ? SKIPPED : "check the rights on its folder")));
    }
  }

  private static boolean skipsDeletes(FileIO io) {
    try {
      return "false".equalsIgnoreCase(io.properties().get(S3FileIOProperties.DELETE_ENABLED));
    } catch (UnsupportedOperationException hasNone) {
      return false;
    }
  }

  /** Why maintenance can't delete the table's files. Probes by deleting a nonexistent file. */
  public static Optional<String> obstacle(Table table, UpkeepOptions options) {
    if (!options.isOn()) {
      return Optional.empty();
    }
    String cause = null;
    if (!PropertyUtil.propertyAsBoolean(table.properties(), TableProperties.GC_ENABLED, true)) {
      cause =
          "it has gc.enabled=false, as a table in Nessie has, whose own garbage collection must then do it";
    } else if (skipsDeletes(table.io())) {
      cause = SKIPPED;
    } else {
      try {
        table
            .io()
            .deleteFile(table.locationProvider().newDataLocation(UUID.randomUUID() + ".probe"));
      } catch (RuntimeException e) {
        cause = "its storage refuses deletes (" + Causes.summary(e) + ")";
      }
    }
    return Optional.ofNullable(cause)
        .map(why -> "Upkeep can't delete its files, so deleted values stay: " + why + ".");
  }
}
