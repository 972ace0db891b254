package io.lakehop.sql.catalog;

import static io.lakehop.sql.check.SqlErrors.badQuery;
import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.changes.TableChanges;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.sql.changelog.SourceGroup;
import io.lakehop.sql.cut.Choice;
import io.lakehop.sql.cut.ControlReader;
import io.lakehop.sql.cut.CutFinder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * The one cut at which a statement reads its Iceberg tables. Flink makes all of a statement's
 * sources before it has any of them build its stream, so the choice waits until then.
 */
final class StatementCut {
  /** Tables that commit at the same cut do so within moments of each other. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final CutFinder finder;
  private final @Nullable Supplier<Config> withKafka;
  private final List<CutFinder.Source> sources = new ArrayList<>();
  private final Map<LakeTableId, Table> tables = new HashMap<>();
  private final SourceGroup changelogs = new SourceGroup(SourceGroup.Purpose.QUERY);
  private @Nullable Choice choice;

  StatementCut(CutFinder finder, @Nullable Supplier<Config> withKafka) {
    this.finder = finder;
    this.withKafka = withKafka;
  }

  /** Adds a source of a batch query. */
  BatchSource.Pinning addBatch(LakeTableId place, Table table) {
    int index = sources.size();
    sources.add(new CutFinder.Source(place, TableChanges.START));
    tables.put(place, table);
    return columns -> pin(index, columns);
  }

  /** Adds a source of a streaming query, and returns the group that it must join. */
  SourceGroup addStreaming(LakeTableId place, Table table) {
    tables.put(place, table);
    if (withKafka != null && tables.values().stream().filter(finder::hasCuts).count() > 1) {
      try {
        changelogs.useKafka(withKafka.get());
      } catch (LakehopException e) {
        throw ControlReader.refusal(e);
      }
    }
    return changelogs;
  }

  private Optional<Choice.Pin> pin(int source, List<String> columns) {
    if (sources.size() == 1) {
      return Optional.empty();
    }
    if (choice == null) {
      choice = choose();
    }
    Optional<String> obstacle = choice.obstacle(source, columns);
    if (obstacle.isPresent()) {
      throw badQuery(obstacle.get());
    }
    return Optional.of(choice.pins().get(source));
  }

  private Choice choose() {
    try {
      Choice found = finder.await(sources, this::latest, StatementCut::hasAllColumns, PATIENCE);
      found.notices().forEach(CutFinder::print);
      return found;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  /** Which columns the other sources read is not known when the first asks for its snapshot. */
  private static boolean hasAllColumns(Choice found) {
    return IntStream.range(0, found.pins().size())
        .allMatch(
            source ->
                found
                    .obstacle(
                        source,
                        found.pins().get(source).table().schema().columns().stream()
                            .map(Types.NestedField::name)
                            .toList())
                    .isEmpty());
  }

  private Table latest(LakeTableId place) {
    Table table = requireNonNull(tables.get(place));
    table.refresh();
    return table;
  }
}
