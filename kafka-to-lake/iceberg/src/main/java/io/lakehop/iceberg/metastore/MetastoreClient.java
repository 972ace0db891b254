package io.lakehop.iceberg.metastore;

import com.google.common.collect.Lists;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.HiveObjectPrivilege;
import org.apache.hadoop.hive.metastore.api.HiveObjectRef;
import org.apache.hadoop.hive.metastore.api.HiveObjectType;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf.ConfVars;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TCompactProtocol;
import org.apache.thrift.protocol.TProtocolException;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.TTransportException;
import org.jspecify.annotations.Nullable;

/**
 * A pool of metastore connections, opened on demand. Each call has a connection to itself, so a
 * hung call holds up no other.
 *
 * <p>Hive's client only opens the connections, with the failover, TLS and SASL of hive-site.xml.
 * Its own calls prefix database names with a catalog, which a 2.3 server does not understand, so
 * this class makes raw Thrift calls, and only those that Hive 2.3, 3 and 4 all have.
 */
public final class MetastoreClient implements AutoCloseable {
  /** The table parameter that names a Lakehop table's folder, wherever its location points. */
  public static final String FOLDER = "lakehop.folder";

  public static final String WAREHOUSE = "hive.metastore.warehouse.dir";

  private static final int LONGEST_TEXT = 64 << 20;

  /** How many partitions to read or add in one call. */
  public static final int BATCH = 500;

  private final String setting;
  private final Configuration settings;
  private final boolean namesUser;
  private final Set<TTransport> open = ConcurrentHashMap.newKeySet();
  private final Deque<ThriftHiveMetastore.Client> idle = new ConcurrentLinkedDeque<>();
  private volatile boolean closed;

  /** A Thrift call. It must be idempotent, since it is repeated if the connection breaks. */
  public interface Call<T> {
    T on(ThriftHiveMetastore.Client client) throws TException;
  }

  /** A {@link Call} with no result. */
  public interface Action {
    void on(ThriftHiveMetastore.Client client) throws TException;
  }

  /** Does not connect yet. Null {@code uris} means hive-site.xml's. Errors name {@code setting}. */
  public MetastoreClient(@Nullable String uris, Configuration hadoop, String setting) {
    this.setting = setting;
    this.settings = new Configuration(hadoop);
    if (uris != null) {
      MetastoreConf.setVar(settings, ConfVars.THRIFT_URIS, uris);
    }
    if (address().isBlank()) {
      throw LakehopException.usage(
          "No hive-site.xml in the config's folders sets hive.metastore.uris. Name the right folder, or set %s, as thrift://host:9083."
              .formatted(setting));
    }
    // Hive's client would send set_ugi with no size limit, take a wrong server's greeting for the
    // size of the answer, and run out of memory. So connect() sends it instead.
    this.namesUser =
        MetastoreConf.getBoolVar(settings, ConfVars.EXECUTE_SET_UGI)
            && !MetastoreConf.getBoolVar(settings, ConfVars.USE_THRIFT_SASL);
    MetastoreConf.setBoolVar(settings, ConfVars.EXECUTE_SET_UGI, false);
    // The job does the retrying, with its own pauses.
    MetastoreConf.setLongVar(settings, ConfVars.THRIFT_CONNECTION_RETRIES, 1);
    MetastoreConf.setTimeVar(settings, ConfVars.CLIENT_CONNECT_RETRY_DELAY, 0, TimeUnit.SECONDS);
  }

  public String address() {
    return MetastoreConf.getVar(settings, ConfVars.THRIFT_URIS).strip();
  }

  /** Throws unless a metastore answers within seconds. */
  public void check() {
    Configuration withNetworkTimeout = new Configuration(settings);
    MetastoreConf.setTimeVar(
        withNetworkTimeout, ConfVars.CLIENT_SOCKET_TIMEOUT, 8, TimeUnit.SECONDS);
    MetastoreConf.setBoolVar(withNetworkTimeout, ConfVars.EXECUTE_SET_UGI, namesUser);
    try (MetastoreClient probe = new MetastoreClient(null, withNetworkTimeout, setting)) {
      probe.database("default");
    } catch (TableProblem problem) {
      throw LakehopException.setup(problem.text());
    }
  }

  /** Makes a call, again if the connection was stale. A refusal is a {@link TableProblem}. */
  public <T> T call(Call<T> call) {
    ThriftHiveMetastore.Client used = idle.poll();
    ThriftHiveMetastore.Client client = used == null ? connect() : used;
    try {
      T answer = call.on(client);
      idle.push(client);
      return answer;
    } catch (TTransportException | TProtocolException e) {
      disconnect(client.getInputProtocol().getTransport());
      if (used == null) {
        throw unreachable(e);
      }
      return call(call);
    } catch (TException e) {
      idle.push(client);
      throw new TableProblem(
          ProblemCode.WRITE_FAILED,
          "The metastore at %s refuses: %s. Mend that; Lakehop tries again."
              .formatted(address(), Causes.summary(e)));
    }
  }

  public void run(Action action) {
    call(
        thrift -> {
          action.on(thrift);
          return true;
        });
  }

  private ThriftHiveMetastore.Client connect() {
    TTransport transport = null;
    try {
      transport = new HiveMetaStoreClient(settings, null, false).getTTransport();
      open.add(transport);
      if (closed) {
        throw new TTransportException("the job is stopping");
      }
      ThriftHiveMetastore.Client client =
          new ThriftHiveMetastore.Client(
              MetastoreConf.getBoolVar(settings, ConfVars.USE_THRIFT_COMPACT_PROTOCOL)
                  ? new TCompactProtocol(transport, LONGEST_TEXT, LONGEST_TEXT)
                  : new TBinaryProtocol(transport, LONGEST_TEXT, LONGEST_TEXT, true, true));
      if (namesUser) {
        client.set_ugi(user(), List.of());
      }
      return client;
    } catch (TException e) {
      Optional.ofNullable(transport).ifPresent(this::disconnect);
      throw unreachable(e);
    }
  }

  private LakehopException unreachable(TException cause) {
    return LakehopException.outage(
        ProblemCode.LAKE_AWAY,
        "Can't reach a Hive metastore at %s (%s). Check %s, and that the metastore is running."
            .formatted(address(), Causes.summary(cause).replaceFirst(".*Exception: ", ""), setting),
        cause);
  }

  /** The user name that Hadoop and Hive know this process by. */
  public String user() {
    try {
      return UserGroupInformation.getCurrentUser().getShortUserName();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Optional<Table> table(String database, String name) {
    return find(thrift -> thrift.get_table_req(new GetTableRequest(database, name)).getTable());
  }

  public Optional<Database> database(String name) {
    return find(thrift -> thrift.get_database(name));
  }

  private <T> Optional<T> find(Call<T> lookUp) {
    return call(
        thrift -> {
          try {
            return Optional.of(lookUp.on(thrift));
          } catch (NoSuchObjectException e) {
            return Optional.empty();
          }
        });
  }

  public void ensureDatabase(String name, Path location) {
    if (database(name).isEmpty()) {
      run(
          thrift -> {
            try {
              thrift.create_database(
                  new Database(name, null, location.toString(), new HashMap<>()));
            } catch (AlreadyExistsException e) {
              // Another task was first.
            }
          });
    }
  }

  /** The folder for new databases. Hive 4 has a separate one for external tables. */
  public String warehouse() {
    return Stream.of(
            "metastore.warehouse.external.dir", "hive.metastore.warehouse.external.dir", WAREHOUSE)
        .map(key -> settings.getTrimmed(key, ""))
        .filter(folder -> !folder.isEmpty())
        .findFirst()
        .orElseGet(() -> database("default").orElseThrow().getLocationUri());
  }

  public List<Partition> partitions(Table table) {
    return partitions(table, partitionNames(table.getDbName(), table.getTableName()));
  }

  public List<String> partitionNames(String database, String name) {
    return call(thrift -> thrift.get_partition_names(database, name, (short) -1));
  }

  /** Fetches partitions by name, and omits those that don't exist. */
  public List<Partition> partitions(Table table, List<String> names) {
    List<Partition> partitions = new ArrayList<>();
    for (List<String> batch : Lists.partition(names, BATCH)) {
      partitions.addAll(
          call(
              thrift ->
                  thrift.get_partitions_by_names(table.getDbName(), table.getTableName(), batch)));
    }
    return partitions;
  }

  /** The grants on a table, and on some of its columns. */
  public List<HiveObjectPrivilege> grants(Table table, List<FieldSchema> columns) {
    String database = table.getDbName();
    String name = table.getTableName();
    List<HiveObjectRef> objects = new ArrayList<>();
    objects.add(new HiveObjectRef(HiveObjectType.TABLE, database, name, null, null));
    for (FieldSchema column : columns) {
      objects.add(new HiveObjectRef(HiveObjectType.COLUMN, database, name, null, column.getName()));
    }
    return objects.stream()
        .flatMap(object -> call(thrift -> thrift.list_privileges(null, null, object)).stream())
        .toList();
  }

  /** May be called while a call is waiting, which then fails. */
  @Override
  public void close() {
    closed = true;
    open.forEach(this::disconnect);
  }

  private void disconnect(TTransport transport) {
    open.remove(transport);
    transport.close();
  }
}
