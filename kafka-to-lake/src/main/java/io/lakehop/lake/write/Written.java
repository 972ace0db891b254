package io.lakehop.lake.write;

import io.lakehop.contract.error.Problem;
import io.lakehop.lake.consume.Target;
import io.lakehop.lake.locate.KeyList;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/** What a writer passes to a table's owner. */
public sealed interface Written extends Serializable {
  Target target();

  /** The table has been taken up. */
  record Opened(Target target) implements Written {}

  /** The net effect of some stretches of a topic, on its table and on that of its dead letters. */
  record Batch(Target target, Map<Integer, Stretch> stretches, Changes rows, Changes deadLetters)
      implements Written {
    public Batch withoutDeadLetters() {
      return new Batch(target, stretches, rows, Changes.none());
    }

    public long recordCount() {
      return stretches.values().stream().mapToLong(Stretch::records).sum();
    }
  }

  /** The writer takes no more of this table. Its offsets stay, so nothing is lost. */
  record Blocked(Target target, Problem problem) implements Written {}

  /** The writer is waiting for its storage, or with no problem has stopped waiting. */
  record Waiting(Target target, @Nullable Problem problem) implements Written {}

  /** The writer has found the table laid out for another generation or schema version. */
  record Outdated(Target target) implements Written {}

  /** New rows, and the keys whose last change was a delete. No key appears twice. */
  record Changes(List<NewFile> files, KeyList deleted) implements Serializable {
    public static Changes none() {
      return new Changes(List.of(), new KeyList());
    }

    public boolean isEmpty() {
      return files.isEmpty() && deleted.size() == 0;
    }

    public long keyCount() {
      return deleted.size() + files.stream().mapToLong(file -> file.keys().size()).sum();
    }
  }

  /** A data file, and the key of each of its rows in order, if its table has one. */
  record NewFile(DataFile file, KeyList keys) implements Serializable {}

  /**
   * Offsets of one partition, from the first up to but not including the last, and the records in
   * them.
   *
   * @param eventTime the latest among them, in epoch milliseconds, where partition commit needs it
   */
  record Stretch(long from, long to, long records, long eventTime) implements Serializable {
    public static final long NO_TIME = Long.MIN_VALUE;

    Stretch then(Stretch later) {
      return new Stretch(
          from, later.to, records + later.records, Math.max(eventTime, later.eventTime));
    }
  }
}
