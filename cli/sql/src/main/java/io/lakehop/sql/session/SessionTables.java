package io.lakehop.sql.session;

import io.lakehop.model.config.Store;
import io.lakehop.sql.changelog.SourceFactory;
import io.lakehop.sql.check.SqlErrors;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.table.api.SqlDialect;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.NopOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.ddl.AlterTableRenameOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.CreateViewOperation;
import org.apache.flink.table.operations.ddl.DropTableOperation;
import org.apache.flink.table.operations.ddl.DropViewOperation;

/**
 * Makes a view, or a table of another connector, temporary where it is created in a ready catalog.
 * So it lasts for the session, as it does where a Flink SQL client starts, and its passwords reach
 * no metastore.
 *
 * <p>One that is created in the first database is also in {@code default_catalog.default_database},
 * where scripts for Flink's client expect it.
 */
final class SessionTables {
  private final Workspace workspace;
  private final CatalogManager catalogs;

  /** Each table's other name, or its own if it has no other. */
  private final Map<ObjectIdentifier, ObjectIdentifier> twins = new HashMap<>();

  /** The tables that this session has created, in any catalog. */
  private final Set<ObjectIdentifier> created = new HashSet<>();

  private boolean isStreaming;

  SessionTables(Workspace workspace) {
    this.workspace = workspace;
    this.catalogs = workspace.catalogs();
  }

  /** Does what the operation asks of such a table, and gives what is left for Flink to do. */
  Operation apply(Operation operation, SqlDialect dialect) {
    boolean mayCreate = dialect == SqlDialect.DEFAULT;
    if (operation instanceof CreateTableOperation table) {
      created.add(table.getTableIdentifier());
    } else if (operation instanceof AlterTableRenameOperation rename) {
      created.add(rename.getNewTableIdentifier());
    }
    if (operation instanceof CreateTableOperation table && mayCreate && create(table)) {
      return new NopOperation();
    }
    if (operation instanceof CreateTableASOperation query
        && mayCreate
        && create(query.getCreateTableOperation())) {
      return query.toSinkModifyOperation(catalogs);
    }
    if (operation instanceof CreateViewOperation view
        && mayCreate
        && workspace.isReady(view.getViewIdentifier().getCatalogName())) {
      add(
          view.getViewIdentifier(),
          view.getCatalogView(),
          view.isIgnoreIfExists(),
          view.isTemporary());
      return new NopOperation();
    }
    if (operation instanceof DropTableOperation drop
        && twins.containsKey(drop.getTableIdentifier())) {
      remove(drop.getTableIdentifier(), name -> catalogs.dropTemporaryTable(name, false));
      return new NopOperation();
    }
    if (operation instanceof DropViewOperation drop
        && twins.containsKey(drop.getViewIdentifier())) {
      remove(drop.getViewIdentifier(), name -> catalogs.dropTemporaryView(name, false));
      return new NopOperation();
    }
    return operation;
  }

  /**
   * Call this with each new environment. A table in memory keeps the columns that it was given in
   * the mode of its CREATE, and only in streaming mode is a column with a watermark a time
   * attribute.
   */
  void resolveFor(boolean streaming) {
    if (streaming == isStreaming) {
      return;
    }
    isStreaming = streaming;
    for (ObjectIdentifier name : created) {
      ContextResolvedTable stored = catalogs.getTable(name).orElse(null);
      if (stored != null && stored.getTable() instanceof CatalogTable table) {
        if (stored.isTemporary()) {
          catalogs.dropTemporaryTable(name, false);
          catalogs.createTemporaryTable(table, name, false);
        } else if (stored
            .getCatalog()
            .filter(GenericInMemoryCatalog.class::isInstance)
            .isPresent()) {
          catalogs.alterTable(table, name, false);
        }
      }
    }
  }

  private boolean create(CreateTableOperation table) {
    String catalog = table.getTableIdentifier().getCatalogName();
    String connector =
        table.getCatalogTable().getOptions().getOrDefault("connector", SourceFactory.NAME);
    boolean belongsThere =
        connector.equals(SourceFactory.NAME)
            || (connector.equals("hive") && catalog.equals(Store.HIVE.key()));
    if (belongsThere || !workspace.isReady(catalog)) {
      return false;
    }
    add(
        table.getTableIdentifier(),
        table.getCatalogTable(),
        table.isIgnoreIfExists(),
        table.isTemporary());
    return true;
  }

  private void add(
      ObjectIdentifier name, CatalogBaseTable table, boolean ifAbsent, boolean mayHide) {
    if (twins.containsKey(name) || (!mayHide && catalogs.getTable(name).isPresent())) {
      if (ifAbsent) {
        return;
      }
      throw SqlErrors.badQuery(name.asSummaryString() + " already exists. Choose another name.");
    }
    ObjectIdentifier flinks =
        ObjectIdentifier.of(
            Workspace.FLINKS_CATALOG, Workspace.FLINKS_DATABASE, name.getObjectName());
    ObjectIdentifier twin =
        name.getDatabaseName().equals("default") && catalogs.getTable(flinks).isEmpty()
            ? flinks
            : name;
    Stream.of(name, twin)
        .distinct()
        .forEach(each -> catalogs.createTemporaryTable(table, each, false));
    twins.put(name, twin);
    twins.put(twin, name);
    created.add(twin);
  }

  private void remove(ObjectIdentifier name, Consumer<ObjectIdentifier> drop) {
    for (ObjectIdentifier each : Stream.of(name, twins.get(name)).distinct().toList()) {
      drop.accept(each);
      twins.remove(each);
    }
  }
}
