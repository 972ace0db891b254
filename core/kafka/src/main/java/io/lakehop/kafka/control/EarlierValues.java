package io.lakehop.kafka.control;

import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableState;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Warns about values that were sent before a column rule or the hash key changed. */
public final class EarlierValues {
  private EarlierValues() {}

  /** The warning for a table's present schema. A mirror's ends once its topic is purged. */
  public static Optional<String> warning(ControlState log, TableState state) {
    Feed feed = state.feed();
    if (feed == null
        || (feed.mode() == Mode.MIRROR && feed.firstOffsets().stream().allMatch(at -> at == 0))) {
      return Optional.empty();
    }
    return warning(log, feed, log.schema(state.table(), feed.schemaVersion()));
  }

  /** The warning for a table that continues in the same topic with the given schema. */
  public static Optional<String> warning(ControlState log, Feed feed, TableSchema now) {
    List<String> columns = columns(log, now);
    if (columns.isEmpty()) {
      return Optional.empty();
    }
    String advice =
        feed.mode() == Mode.MIRROR
            ? "Topic %s holds them until the table has been sent again; if Lakehop may not remove its records then, until Kafka compacts it. The lake's older snapshots hold them until erase-deleted-within has passed."
            : "Topic %s holds them until they expire, and the changelog's earlier rows keep them until you delete those.";
    return Optional.of(
        "Values of %s were sent before its present rule or hash key. "
                .formatted(String.join(", ", columns))
            + advice.formatted(feed.topic()));
  }

  /** The excluded or masked columns whose earlier values the topic may still hold. */
  public static List<String> columns(ControlState log, TableSchema now) {
    List<TableSchema> kept =
        log.schemas(now.table()).stream()
            .filter(version -> version.version() >= log.oldestVersion(now.table()))
            .toList();
    return now.concealed().stream()
        .filter(name -> kept.stream().anyMatch(earlier -> showedMore(earlier, now, name)))
        .toList();
  }

  private static boolean showedMore(TableSchema earlier, TableSchema now, String name) {
    return earlier.isClear(name)
        || (isHashed(earlier, name)
            && !(isHashed(now, name) && Objects.equals(earlier.hashKeyId(), now.hashKeyId())));
  }

  private static boolean isHashed(TableSchema schema, String name) {
    return schema.column(name).filter(column -> column.mask() == Mask.HASH).isPresent();
  }
}
