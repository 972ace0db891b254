package io.lakehop.cdc.table;

import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.state.OwedWork.Moment;
import io.lakehop.model.state.TableState;
import io.lakehop.mysql.encode.EncodedFilter;
import io.lakehop.mysql.encode.EncodedRow;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Sends changes that happened at one moment to a table's topic, as the table's mode wants them. */
public final class ChangeWriter {
  private final CapturedTable table;
  private final Moment at;
  private final Consumer<byte[]> onNewKey;
  private final boolean isChangelog;
  private final EncodedFilter filter;
  private final Map<Operation, List<Header>> headers = new EnumMap<>(Operation.class);

  /** {@code onNewKey} hears of each key that a row takes, before that row is sent. */
  public ChangeWriter(CapturedTable table, Moment at, Consumer<byte[]> onNewKey) {
    this.table = table;
    this.at = at;
    this.onNewKey = onNewKey;
    this.filter = table.history().filter();
    this.isChangelog = table.topic().mode() == Mode.CHANGELOG;
  }

  /** Whether the row before a change must have its value. Otherwise only its key is used. */
  public boolean needsValueBefore() {
    return isChangelog;
  }

  /**
   * Whether that value is worth having. Without it, a row that is filtered out is deleted each
   * time.
   */
  public boolean wantsValueBefore() {
    return isChangelog || !filter.keepsAll();
  }

  /**
   * Sends an insert if there was no row before, a delete if there is none after, and else an
   * update. A row that the table's {@code where} leaves out counts as none.
   */
  public void send(@Nullable EncodedRow before, @Nullable EncodedRow after) {
    sendKept(
        before == null || filter.keeps(before) ? before : null,
        after == null || filter.keeps(after) ? after : null);
  }

  private void sendKept(@Nullable EncodedRow before, @Nullable EncodedRow after) {
    if (before != null && after != null && Arrays.equals(before.key(), after.key())) {
      table.sendChange(after, headers(Operation.UPDATE, before, after));
      return;
    }
    if (before != null) {
      noteConfiguredKey(before.key(), false);
      table.sendDelete(before.key(), headers(Operation.DELETE, before, null));
    }
    if (after != null) {
      noteConfiguredKey(after.key(), true);
      onNewKey.accept(after.key());
      table.sendChange(after, headers(Operation.INSERT));
    }
  }

  /** A row has taken a key, and will be sent later. */
  public void announce(byte[] key) {
    onNewKey.accept(key);
  }

  private void noteConfiguredKey(byte[] key, boolean isTaken) {
    if (isChangelog) {
      return;
    }
    boolean isUnique = table.history().keyIsUnique();
    Supplier<TableState.UncheckedKeys> here =
        () ->
            new TableState.UncheckedKeys(
                at.position(), at.micros() / 1000, table.topic().feed().endOffsets());
    if (!isTaken) {
      table.uncheckedKeys().giveUp(key, here, !isUnique && table.hasRowsToRead());
    } else if (!isUnique) {
      table.uncheckedKeys().take(key, here);
    }
  }

  private List<Header> headers(Operation operation) {
    return headers.computeIfAbsent(
        operation, none -> table.headers(operation, at.position(), at.micros()));
  }

  private List<Header> headers(Operation operation, EncodedRow before, @Nullable EncodedRow after) {
    if (!isChangelog) {
      return headers(operation);
    }
    long bytes =
        (long) before.key().length
            + before.value().length
            + (after == null ? 0 : after.value().length);
    if (bytes > table.topic().maxRowBytes()) {
      throw new TableProblem(
          ProblemCode.ROW_TOO_LARGE,
          "An update takes %,d bytes as JSON, with the row before it, and its topic takes %,d. Shrink or delete the row, then run %s."
              .formatted(bytes, table.topic().maxRowBytes(), table.name().resyncCommand()));
    }
    return RowHeaders.withBefore(headers(operation), before.value());
  }
}
