package io.lakehop.contract.kafka;

import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.Mask;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.contract.wire.TableState;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Tells of values that were sent before a column rule or the hash key changed. */
public final class EarlierValues {
  private EarlierValues() {}

  /** The warning for a table as hop 1 last sent it. A mirror's ends once it has a fresh topic. */
  public static Optional<String> warning(ControlLog log, TableState state) {
    Feed feed = state.feed();
    if (feed == null
        || (feed.mode() == Mode.MIRROR && feed.firstOffsets().stream().allMatch(at -> at == 0))) {
      return Optional.empty();
    }
    return warning(log, feed, log.schema(state.table(), feed.schemaVersion()));
  }

  /** The warning for a table that goes on in the same topic with this schema. */
  public static Optional<String> warning(ControlLog log, Feed feed, TableSchema now) {
    List<String> columns =
        now.concealed().stream()
            .filter(
                name ->
                    log.schemas(now.table()).stream()
                        .anyMatch(earlier -> showedMore(earlier, now, name)))
            .toList();
    if (columns.isEmpty()) {
      return Optional.empty();
    }
    String advice =
        feed.mode() == Mode.MIRROR
            ? "Topic %s and the lake table's older snapshots may still hold them. To erase them, delete the topic and restart cdc-to-kafka, then drop the before-rebuild tags and expire the snapshots."
            : "Topic %s holds them until they expire, and the changelog's earlier rows keep them until you delete those.";
    return Optional.of(
        "Values of %s were sent before its present rule or hash key. "
                .formatted(String.join(", ", columns))
            + advice.formatted(feed.topic()));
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
