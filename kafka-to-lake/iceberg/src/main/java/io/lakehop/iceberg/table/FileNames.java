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
 * Names a table's new files. Each name is stamped with the table's id and the time, which lets
 * orphan removal tell Lakehop's leftover files from all others.
 */
public final class FileNames {
  private static final int MAX_FOLDER_NAME = 200;
  private static final Pattern STAMP =
      Pattern.compile(
          "lakehop-(\\w{8})-(\\p{XDigit}{11})-(snap-\\d+-\\d+-|next-)?[\\p{XDigit}-]{36}(-deletes|-m\\d+)?\\.(parquet|puffin|avro|json)");

  /** The property that replaces the UUID in stamps, if files were written before the table. */
  public static final String STAMP_ID = "lakehop.file-stamp";

  private FileNames() {}

  /** The id in the stamps of the table's files. */
  static String idOf(Table table) {
    return table.properties().getOrDefault(STAMP_ID, table.uuid().toString());
  }

  /** Puts the stamp before a name that is unique already. */
  static String stamped(String tableUuid, String name) {
    return "lakehop-%.8s-%011x-%s".formatted(tableUuid, System.currentTimeMillis(), name);
  }

  /** The epoch millisecond in a file's stamp. Empty unless Lakehop wrote it for this table. */
  public static OptionalLong madeAt(Table table, String location) {
    Matcher stamp = STAMP.matcher(nameOf(location));
    return stamp.matches() && idOf(table).startsWith(stamp.group(1))
        ? OptionalLong.of(Long.parseLong(stamp.group(2), 16))
        : OptionalLong.empty();
  }

  /** Whether a file is where the table puts new files. Anywhere else, it may be a user's copy. */
  public static boolean isInItsPlace(Table table, String location) {
    Stream<String> forData =
        Stream.concat(Stream.of(PartitionSpec.unpartitioned()), table.specs().values().stream())
            .flatMap(spec -> fromPartitionOn(spec, location).stream())
            .map(table.locationProvider()::newDataLocation);
    String forMetadata = operationsOf(table).metadataFileLocation("any");
    return Stream.concat(forData, Stream.of(forMetadata))
        .anyMatch(place -> areSideBySide(location, place));
  }

  /** The partition folders and file name at the end of a location, if they match the spec. */
  private static Optional<String> fromPartitionOn(PartitionSpec spec, String location) {
    String folders =
        spec.fields().stream()
            .map(field -> Pattern.quote(URLEncoder.encode(field.name(), UTF_8)) + "=[^/]*/")
            .collect(Collectors.joining());
    Matcher end = Pattern.compile("/(" + folders + "[^/]+)$").matcher(location);
    return end.find() ? Optional.of(end.group(1)) : Optional.empty();
  }

  /** Whether two files are in the same folder, ignoring the scheme and authority. */
  public static boolean areSideBySide(String one, String other) {
    return folderOf(one).equals(folderOf(other));
  }

  private static String folderOf(String location) {
    return new Path(location).getParent().toUri().getPath();
  }

  public static String nameOf(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  /** A new file outside any partition folder. */
  public static OutputFile next(Table table, String suffix) {
    return table.io().newOutputFile(table.locationProvider().newDataLocation(name(table, suffix)));
  }

  /** A new file. Readers never parse the path, so an overlong partition name gets no folder. */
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
