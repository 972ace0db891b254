package io.lakehop.verify.compare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.lakehop.cdc.mask.RenamedColumnGuard;
import io.lakehop.cdc.preflight.Preflight;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.RowFilter;
import io.lakehop.model.config.Where;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Verify's connections to each server. The tables of one of several that is away can't be compared.
 */
final class MySqlServers implements AutoCloseable {
  private final PipelineWaiter waiter;
  private final Map<String, Server> servers = new TreeMap<>();
  private final Map<String, LakehopException> away = new TreeMap<>();
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final Map<String, BinlogPosition> start;

  private record Server(
      Config config, MySqlReader reader, AtomicReference<@Nullable RenamedColumnGuard> guard) {}

  MySqlServers(Config config, PipelineWaiter waiter, Duration patience) {
    this.waiter = waiter;
    for (Config server : config.perServer()) {
      String name = Objects.toString(server.requireMysql().name(), "");
      try {
        MySqlReader reader = new MySqlReader(server, patience);
        resources.push(reader);
        servers.put(name, new Server(server, reader, new AtomicReference<>()));
      } catch (LakehopException e) {
        away.put(name, e);
      }
    }
    if (servers.isEmpty()) {
      throw away.values().iterator().next();
    }
    this.start = positions();
  }

  static String serverOf(TableName table) {
    return Objects.toString(table.server(), "");
  }

  /** The end of each server's binlog now. */
  Map<String, BinlogPosition> positions() {
    Map<String, BinlogPosition> ends = new HashMap<>();
    servers.forEach((name, server) -> ends.put(name, server.reader.session().position()));
    return ends;
  }

  /** The same when the connections were made. */
  Map<String, BinlogPosition> start() {
    return start;
  }

  /** The MySQL tables of the pipeline, in either mode. */
  List<TableName> tables() {
    List<TableName> all =
        new ArrayList<>(
            waiter.mirroredTables().stream()
                .filter(table -> away.containsKey(serverOf(table)))
                .toList());
    servers.forEach(
        (name, server) -> {
          Function<List<TableName>, List<TableName>> own =
              tables ->
                  tables.stream()
                      .filter(table -> serverOf(table).equals(name))
                      .map(table -> table.on(null))
                      .toList();
          List<TableName> known = own.apply(waiter.knownTables());
          new Preflight(server.reader.session(), server.config).checkGlobs(known);
          server
              .reader
              .catalog()
              .capturedTables(own.apply(waiter.mirroredTables()), known)
              .forEach(table -> all.add(table.on(server.config.requireMysql().name())));
        });
    return all;
  }

  private Server server(TableName table) {
    LakehopException failure = away.get(serverOf(table));
    if (failure != null) {
      throw new TableProblem(ProblemCode.NOT_COMPARABLE, String.valueOf(failure.getMessage()));
    }
    return requireNonNull(servers.get(serverOf(table)));
  }

  long estimateRows(TableName table) {
    return server(table).reader.catalog().size(table).rows();
  }

  /** A table's rows under its present columns. Empty if MySQL no longer has it. */
  Optional<MySqlRows> rowsOf(TableName table) {
    Server server = server(table);
    TableSchema schema = server.reader.catalog().describe(table.on(null)).orElse(null);
    if (schema == null) {
      return Optional.empty();
    }
    // Differences are printed, so a renamed column that hop 1 withholds must not be read here.
    try {
      requireNonNullElseGet(server.guard.get(), () -> newGuard(server)).check(schema);
    } catch (TableProblem unknown) {
      // A running pipeline may be about to read the ALTER that shows the column to be safe.
      waiter.await(start, List.of());
      newGuard(server).check(schema);
    }
    Where where = server.config.optionsFor(table).rows().where();
    return Optional.of(
        new MySqlRows(
            server.reader,
            schema.named(table),
            where == null ? null : new RowFilter(where, schema)));
  }

  private RenamedColumnGuard newGuard(Server server) {
    waiter.log();
    ControlLog own = ControlLog.ofOneServer(new KafkaClients(server.config));
    resources.push(own);
    RenamedColumnGuard guard =
        new RenamedColumnGuard(server.config, own.refresh(), server.reader.catalog());
    server.guard.set(guard);
    return guard;
  }

  @Override
  public void close() {
    resources.forEach(Quietly::close);
  }
}
