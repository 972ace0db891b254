package io.lakehop.sql.derive;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.changes.ProjectedScan;
import io.lakehop.iceberg.changes.TableChanges;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.sql.changelog.ChangelogSource;
import io.lakehop.sql.changelog.FlinkRows;
import io.lakehop.sql.changelog.SourceFactory;
import io.lakehop.sql.changelog.SourceGroup;
import io.lakehop.sql.cut.CutFinder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.factories.Factory;
import org.jspecify.annotations.Nullable;

/**
 * The Iceberg tables as a derived table's query sees them: each as a changelog. It records which
 * tables and columns the query reads.
 */
final class SourceCatalog extends GenericInMemoryCatalog {
  private final Config config;
  private final Lake lake;
  private final Function<LakeTableId, Optional<ProjectedScan>> lookUp;
  private final Map<LakeTableId, Optional<ProjectedScan>> asked = new HashMap<>();
  private final List<ProjectedScan> scans = new ArrayList<>();
  private final SourceGroup group;
  private @Nullable LakeTableId missing;

  SourceCatalog(
      Config config,
      Lake lake,
      String database,
      Function<LakeTableId, Optional<ProjectedScan>> lookUp,
      SourceGroup.Purpose purpose) {
    super(Store.ICEBERG.key(), database);
    this.config = config;
    this.lake = lake;
    this.lookUp = lookUp;
    this.group = new SourceGroup(purpose);
    if (config.kafka() != null) {
      group.useKafka(config);
    }
  }

  /** The scans of the planned job, with only the columns that it reads. */
  List<ProjectedScan> scans() {
    return List.copyOf(scans);
  }

  /** Each table that was found, with all of its columns. */
  List<ProjectedScan> tables() {
    return asked.values().stream().flatMap(Optional::stream).toList();
  }

  /** The last table looked up, if it is missing. Flink tries wrong readings of a name first. */
  Optional<LakeTableId> missing() {
    return Optional.ofNullable(missing);
  }

  private Optional<ProjectedScan> find(ObjectPath name) {
    LakeTableId place = lake.place(Store.ICEBERG, name.getDatabaseName(), name.getObjectName());
    Optional<ProjectedScan> found = asked.computeIfAbsent(place, lookUp);
    missing = found.isEmpty() ? place : null;
    return found;
  }

  @Override
  public boolean databaseExists(String name) {
    return true;
  }

  @Override
  public boolean tableExists(ObjectPath name) {
    return find(name).isPresent();
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath name) throws TableNotExistException {
    return FlinkRows.table(
            find(name).orElseThrow(() -> new TableNotExistException(getName(), name)).columns())
        .build();
  }

  @Override
  public Optional<Factory> getFactory() {
    SourceFactory factory =
        context -> {
          SourceFactory.checkHints(context, Set.of(), List.of());
          return new ChangelogSource(
              config,
              find(context.getObjectIdentifier().toObjectPath()).orElseThrow(),
              TableChanges.START,
              context.getConfiguration().get(CutFinder.ENABLED) ? group : null,
              scans::add);
        };
    return Optional.of(factory);
  }
}
