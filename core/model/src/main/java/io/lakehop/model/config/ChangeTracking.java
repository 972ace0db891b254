package io.lakehop.model.config;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What the lake keeps of a mirror's changes, beyond its present rows. A null component is not set.
 *
 * @param changeColumns whether each row has the operation, time and position of its last change
 * @param history whether a second table holds every version of each row
 */
public record ChangeTracking(
    @Nullable Boolean changeColumns, @Nullable Deletes deletes, @Nullable Boolean history)
    implements Serializable {
  public static final ChangeTracking NONE = new ChangeTracking(null, null, null);

  /** The end of a history table's name. */
  public static final String HISTORY = "_history";

  /** What becomes of a row that MySQL has deleted. */
  public enum Deletes {
    REMOVE,
    KEEP
  }

  public boolean hasChangeColumns() {
    return Boolean.TRUE.equals(changeColumns);
  }

  public boolean keepsDeleted() {
    return deletes == Deletes.KEEP;
  }

  public boolean hasHistory() {
    return Boolean.TRUE.equals(history);
  }

  boolean asksForAny() {
    return hasChangeColumns() || keepsDeleted() || hasHistory();
  }

  /**
   * The settings of one of a mirror's two lake tables. In them, {@code history} says which it is.
   */
  public ChangeTracking of(boolean historyTable) {
    return historyTable
        ? new ChangeTracking(null, null, true)
        : new ChangeTracking(changeColumns, deletes, null);
  }

  ChangeTracking overriddenBy(ChangeTracking other) {
    return new ChangeTracking(
        other.changeColumns == null ? changeColumns : other.changeColumns,
        other.deletes == null ? deletes : other.deletes,
        other.history == null ? history : other.history);
  }

  /** Reads these keys of a MySQL table's entry. */
  static ChangeTracking read(Section table) {
    return new ChangeTracking(
        table.get("change-columns").valueOrNull(ValueParsers::flag),
        table.get("deletes").valueOrNull(ValueParsers.oneOf(Deletes.values())),
        table.get("history").valueOrNull(ValueParsers::flag));
  }
}
