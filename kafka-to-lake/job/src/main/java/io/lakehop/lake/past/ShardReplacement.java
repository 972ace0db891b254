package io.lakehop.lake.past;

import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.commit.Stager;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.lake.table.MergedTopics;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.state.MergedTable;
import io.lakehop.model.state.Shard;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/**
 * Stages one commit of a merged mirror. Where a batch takes a shard to a new epoch, that shard's
 * earlier rows are deleted first. No row of the new epoch comes in an earlier batch.
 */
public final class ShardReplacement implements Stager {
  private final MergedTopics source;
  private final Committer committer;
  private final List<Long> stored;

  ShardReplacement(MergedTopics source, Committer committer) {
    this.source = source;
    this.committer = committer;
    this.stored = StoredOffsets.read(committer.table(), source.feed()).orElse(List.of());
  }

  /** A test that the rows of these shards pass, and that spares a scan most other rows. */
  public static Expression mayBeOf(MergedTable table, Set<List<String>> origins) {
    List<String> columns = table.originColumns();
    return IntStream.range(0, columns.size())
        .<Expression>mapToObj(
            i ->
                Expressions.in(
                    columns.get(i),
                    origins.stream().map(origin -> origin.get(i)).collect(Collectors.toSet())))
        .reduce(Expressions::and)
        .orElseThrow();
  }

  @Override
  public void add(ChangeBatch batch) throws IOException {
    Set<List<String>> replaced = new HashSet<>();
    batch
        .ranges()
        .forEach(
            (at, range) -> {
              Shard shard = source.merge().shardAt(at);
              if (at == shard.slot()
                  && Offsets.of(stored, at) > 0
                  && Offsets.of(stored, at) < range.to()) {
                replaced.add(MergedTable.originOf(shard.table()));
              }
            });
    if (!replaced.isEmpty()) {
      List<String> columns = source.merge().head().originColumns();
      int width = source.merge().schema().key().size();
      committer.deleteWhere(
          mayBeOf(source.merge().head(), replaced),
          key ->
              replaced.contains(
                  IntStream.range(width - columns.size(), width)
                      .mapToObj(at -> key.get(at, String.class))
                      .toList()));
    }
    committer.stage(batch.rows());
  }
}
