package io.lakehop.sql.derive;

import io.lakehop.iceberg.index.KeyList;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.iceberg.write.NewFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * The checkpointed state of a derived table's commits: the offset that the table had stored, and
 * the steps that were not committed yet. A step is a batch of changes to the result.
 *
 * <p>Each step advances the offset by a random amount. So a table's offset tells not only how far
 * the table is, but also which job's steps brought it there.
 *
 * <p>Checkpoints hold this class in Java's serial form, so its name and fields, and those of the
 * classes within it, are a stored format.
 */
final class PendingSteps implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int LONGEST_STRIDE = 1 << 30;

  /** The names under which format 1 stored these classes. */
  private static final Map<String, Class<?>> FORMAT_1_NAMES =
      Map.of(
          "io.lakehop.lake.commit.Steps", PendingSteps.class,
          "io.lakehop.lake.commit.Steps$Step", Step.class,
          "io.lakehop.lake.write.Written$Changes", Changes.class,
          "io.lakehop.lake.write.Written$NewFile", NewFile.class,
          "io.lakehop.lake.locate.KeyList", KeyList.class);

  private final Deque<Step> pending = new ArrayDeque<>();
  private long held;

  /** A step may be committed once its checkpoint is complete. */
  record Step(long checkpoint, long from, long to, Changes changes) implements Serializable {}

  static PendingSteps read(byte[] stored) throws IOException, ClassNotFoundException {
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(stored)) {
          @Override
          protected ObjectStreamClass readClassDescriptor()
              throws IOException, ClassNotFoundException {
            ObjectStreamClass found = super.readClassDescriptor();
            Class<?> renamed = FORMAT_1_NAMES.get(found.getName());
            return renamed == null ? found : ObjectStreamClass.lookup(renamed);
          }

          @Override
          protected Class<?> resolveClass(ObjectStreamClass type) throws ClassNotFoundException {
            return Class.forName(type.getName(), false, PendingSteps.class.getClassLoader());
          }
        }) {
      return (PendingSteps) in.readObject();
    }
  }

  long held() {
    return held;
  }

  void add(long checkpoint, Changes changes) {
    long from = pending.isEmpty() ? held : pending.getLast().to;
    pending.add(
        new Step(
            checkpoint,
            from,
            from + ThreadLocalRandom.current().nextInt(1, LONGEST_STRIDE),
            changes));
  }

  /** Removes and returns the steps up to a checkpoint, which then count as committed. */
  List<Step> take(long checkpoint) {
    List<Step> due = new ArrayList<>();
    while (!pending.isEmpty() && pending.getFirst().checkpoint <= checkpoint) {
      held = pending.getFirst().to;
      due.add(pending.removeFirst());
    }
    return due;
  }

  /** Drops the steps that a table at this offset already has. False if no step leads there. */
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
