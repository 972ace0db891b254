package io.lakehop.lake.derive;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.wire.Store;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.Place;
import io.lakehop.lake.changes.ChangelogSource;
import io.lakehop.lake.changes.FlinkRows;
import io.lakehop.lake.changes.Scan;
import io.lakehop.lake.changes.SourceFactory;
import io.lakehop.lake.changes.TableChanges;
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
 * The Iceberg tables as a derived table's query sees them: each as a changelog. It notes what the
 * query asks for.
 */
final class Sources extends GenericInMemoryCatalog {
  private final Config config;
  private final Lake lake;
  private final Function<Place, Optional<Scan>> lookUp;
  private final Map<Place, Optional<Scan>> asked = new HashMap<>();
  private final List<Scan> scans = new ArrayList<>();
  private @Nullable Place missing;

  Sources(Config config, Lake lake, String database, Function<Place, Optional<Scan>> lookUp) {
    super(Store.ICEBERG.key(), database);
    this.config = config;
    this.lake = lake;
    this.lookUp = lookUp;
  }

  /** Those of the planned job. */
  List<Scan> scans() {
    return List.copyOf(scans);
  }

  /** The whole of each table that was found. */
  List<Scan> tables() {
    return asked.values().stream().flatMap(Optional::stream).toList();
  }

  /**
   * The table that was last asked for, if it is not there. Flink tries the wrong readings of a name
   * first.
   */
  Optional<Place> missing() {
    return Optional.ofNullable(missing);
  }

  private Optional<Scan> find(ObjectPath name) {
    Place place = lake.place(Store.ICEBERG, name.getDatabaseName(), name.getObjectName());
    Optional<Scan> found = asked.computeIfAbsent(place, lookUp);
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
              scans::add);
        };
    return Optional.of(factory);
  }
}
