package io.lakehop.iceberg.table;

import io.lakehop.model.position.Input;
import io.lakehop.model.position.Offsets;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;

/**
 * What a table that {@link Keeps} past rows does in place of a {@link Rebuild}. It reads its input
 * from the start again, over the rows that it has. One commit then applies all of that, and ends
 * each present row that the input did not have. Until that commit, the table's snapshots say that
 * it is due.
 *
 * @param applied the table already had the records below these offsets
 */
public record Restatement(List<Long> applied) {
  private static final String APPLIED = "lakehop.restates-after";

  /** The restatement that the table's next commit must be, if any. */
  public static Optional<Restatement> dueIn(Table table) {
    return StoredOffsets.lastWithOffsets(table)
        .map(snapshot -> snapshot.summary().get(APPLIED))
        .map(offsets -> new Restatement(Offsets.parse(offsets)));
  }

  public void addTo(SnapshotUpdate<?> update) {
    update.set(APPLIED, Offsets.format(applied));
  }

  /**
   * Moves the table to the input's generation, with a snapshot that changes no row.
   *
   * @param skipsRest whether to leave out the records of earlier generations that it has not read
   */
  public static void begin(Table table, Input input, boolean skipsRest) {
    List<Long> first = input.firstOffsets();
    List<Long> held = StoredOffsets.ofAnyGeneration(table, input).orElse(first);
    List<Long> applied =
        dueIn(table)
            .filter(any -> StoredOffsets.ofAnyGeneration(table, input).isPresent())
            .map(Restatement::applied)
            .orElse(List.of());
    List<Long> from =
        skipsRest
            ? first
            : IntStream.range(0, first.size())
                .mapToObj(each -> Math.min(first.get(each), Offsets.of(held, each)))
                .toList();
    StagedMetadata.commit(
        table,
        draft -> {
          Transaction transaction = draft.newTransaction();
          AppendFiles nothing = transaction.newAppend();
          new Restatement(Offsets.furthest(held, applied)).addTo(nothing);
          StoredCut.of(table).ifPresent(cut -> cut.inexact().addTo(nothing));
          StoredOffsets.commit(
              transaction, nothing, input, from, from, StoredOffsets.startOf(input));
        });
  }
}
