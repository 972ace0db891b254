package io.lakehop.lake.write;

import io.lakehop.lake.consume.Target;
import io.lakehop.lake.locate.KeyList;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;

/** What a writer passes to a table's owner. */
public sealed interface Written extends Serializable {
  Target target();

  /**
   * The net effect of some stretches of a topic. No key appears in it twice.
   *
   * @param deleted the keys whose last change was a delete
   */
  record Batch(Target target, Map<Integer, Stretch> stretches, List<NewFile> files, KeyList deleted)
      implements Written {

    public long recordCount() {
      return stretches.values().stream().mapToLong(Stretch::records).sum();
    }

    public long keyCount() {
      return deleted.size() + files.stream().mapToLong(file -> file.keys().size()).sum();
    }
  }

  /** The writer takes no more of this table. Its offsets stay, so nothing is lost. */
  record Blocked(Target target, String problem) implements Written {}

  /** A data file, and the key of each of its rows in order. */
  record NewFile(DataFile file, KeyList keys) implements Serializable {}

  /**
   * Offsets of one partition, from the first up to but not including the last, and the records in
   * them.
   */
  record Stretch(long from, long to, long records) implements Serializable {}
}
