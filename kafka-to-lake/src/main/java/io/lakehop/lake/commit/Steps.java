package io.lakehop.lake.commit;

import io.lakehop.lake.write.Written;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * What a checkpoint knows of a derived table: the offset that it held, and the steps that were yet
 * to be committed.
 *
 * <p>Each step moves the offset on by a random amount. So a table's offset tells not only how far
 * it is, but whose steps brought it there. A release that can't read them fails to restore, and so
 * computes afresh.
 */
final class Steps implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int LONGEST_STRIDE = 1 << 30;

  private final Deque<Step> pending = new ArrayDeque<>();
  private long held;

  /** It may be committed once that checkpoint is complete. */
  record Step(long checkpoint, long from, long to, Written.Changes changes)
      implements Serializable {}

  long held() {
    return held;
  }

  void add(long checkpoint, Written.Changes changes) {
    long from = pending.isEmpty() ? held : pending.getLast().to;
    pending.add(
        new Step(
            checkpoint,
            from,
            from + ThreadLocalRandom.current().nextInt(1, LONGEST_STRIDE),
            changes));
  }

  /** Gives the steps up to a checkpoint, and counts them as committed. */
  List<Step> take(long checkpoint) {
    List<Step> due = new ArrayList<>();
    while (!pending.isEmpty() && pending.getFirst().checkpoint <= checkpoint) {
      held = pending.getFirst().to;
      due.add(pending.removeFirst());
    }
    return due;
  }

  /**
   * Drops the steps that a table at this offset has, and says whether the rest go on from there.
   */
  boolean skipTo(long offset) {
    while (held != offset && !pending.isEmpty()) {
      held = pending.removeFirst().to;
    }
    return held == offset;
  }

  /** The files of the steps that came after a checkpoint. */
  Stream<String> filesAfter(long checkpoint) {
    return pending.stream()
        .filter(step -> step.checkpoint > checkpoint)
        .flatMap(step -> step.changes.files().stream())
        .map(file -> file.file().location());
  }

  long keyCount() {
    return pending.stream().mapToLong(step -> step.changes.keyCount()).sum();
  }
}
