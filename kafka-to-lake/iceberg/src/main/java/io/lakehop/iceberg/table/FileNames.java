package io.lakehop.iceberg.table;

import static io.lakehop.iceberg.table.ForwardingOperations.operationsOf;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.OutputFile;

/**
 * Makes a table's new files. Each name says that Lakehop wrote the file, for which table and when,
 * which is what lets upkeep tell its own leftovers from all other files.
 */
public final class FileNames {
  private static final int MAX_FOLDER_NAME = 200;
  private static final Pattern STAMP =
      Pattern.compile(
          "lakehop-(\\w{8})-(\\p{XDigit}{11})-(snap-\\d+-\\d+-|next-)?[\\p{XDigit}-]{36}(-deletes|-m\\d+)?\\.(parquet|puffin|avro|json)");

  /** Stands for the id of a table whose first files were written before it had one. */
  public static final String STAMP_ID = "lakehop.file-stamp";

  private FileNames() {}

  /** What tells the table's files from those of any other. */
  static String idOf(Table table) {
    return table.properties().getOrDefault(STAMP_ID, table.uuid().toString());
  }

  /** Puts the stamp before a name that is unique already. */
  static String stamped(String tableUuid, String name) {
    return "lakehop-%.8s-%011x-%s".formatted(tableUuid, System.currentTimeMillis(), name);
  }

  /** In epoch milliseconds. Empty unless Lakehop wrote it for this very table. */
  public static OptionalLong madeAt(Table table, String location) {
    Matcher stamp = STAMP.matcher(nameOf(location));
    return stamp.matches() && idOf(table).startsWith(stamp.group(1))
        ? OptionalLong.of(Long.parseLong(stamp.group(2), 16))
        : OptionalLong.empty();
  }

  /** Whether it lies where the table puts its new files. Anywhere else, it may be a user's copy. */
  public static boolean isInItsPlace(Table table, String location) {
    Stream<String> forData =
        Stream.concat(Stream.of(PartitionSpec.unpartitioned()), table.specs().values().stream())
            .flatMap(spec -> fromPartitionOn(spec, location).stream())
            .map(table.locationProvider()::newDataLocation);
    String forMetadata = operationsOf(table).metadataFileLocation("any");
    return Stream.concat(forData, Stream.of(forMetadata))
        .anyMatch(place -> areSideBySide(location, place));
  }

  /** The end of a location, if that is a partition's folders and a name. */
  private static Optional<String> fromPartitionOn(PartitionSpec spec, String location) {
    String folders =
        spec.fields().stream()
            .map(field -> Pattern.quote(URLEncoder.encode(field.name(), UTF_8)) + "=[^/]*/")
            .collect(Collectors.joining());
    Matcher end = Pattern.compile("/(" + folders + "[^/]+)$").matcher(location);
    return end.find() ? Optional.of(end.group(1)) : Optional.empty();
  }

  /** Whether they are in one folder, with or without its scheme. */
  public static boolean areSideBySide(String one, String other) {
    return folderOf(one).equals(folderOf(other));
  }

  private static String folderOf(String location) {
    return new Path(location).getParent().toUri().getPath();
  }

  public static String nameOf(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  /** A file that belongs to no partition. */
  public static OutputFile next(Table table, String suffix) {
    return table.io().newOutputFile(table.locationProvider().newDataLocation(name(table, suffix)));
  }

  /** Readers never parse the path, so a partition too long for a folder's name gets no folder. */
  public static OutputFile next(
      Table table, PartitionSpec spec, StructLike partition, String suffix) {
    return spec.isPartitioned() && spec.partitionToPath(partition).length() <= MAX_FOLDER_NAME
        ? table
            .io()
            .newOutputFile(
                table.locationProvider().newDataLocation(spec, partition, name(table, suffix)))
        : next(table, suffix);
  }

  private static String name(Table table, String suffix) {
    return stamped(idOf(table), UUID.randomUUID() + suffix);
  }
}
