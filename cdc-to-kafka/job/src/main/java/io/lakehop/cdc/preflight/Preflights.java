package io.lakehop.cdc.preflight;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.connect.MySqlSession;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Connects to each of a config's servers for a check. One of several that can't be used is only
 * noted, since the others go on without it.
 */
public final class Preflights implements AutoCloseable {
  private final List<Server> usable = new ArrayList<>();
  private final Map<String, LakehopException> failed = new TreeMap<>();
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();

  /**
   * A server whose settings and privileges are right.
   *
   * @param config that of the pipeline which reads it
   * @param log its own control topic, which is yet to be read
   */
  public record Server(Config config, Preflight preflight, String version, ControlLog log) {
    /** A table's name outside hop 1. */
    public TableName nameOf(TableName table) {
      return table.on(config.requireMysql().name());
    }
  }

  /** Throws if no server can be used. */
  public Preflights(Config config) {
    try {
      config.perServer().forEach(this::open);
      if (usable.isEmpty() && !failed.isEmpty()) {
        throw failed.values().iterator().next();
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private void open(Config server) {
    Preflight preflight;
    String version;
    try {
      MySqlSession session = MySqlSession.open(server.requireMysql());
      resources.push(session);
      preflight = new Preflight(session, server);
      version = preflight.checkServer();
    } catch (LakehopException e) {
      if (e.fault() == LakehopException.Fault.USAGE) {
        throw e;
      }
      failed.put(Objects.toString(server.requireMysql().name(), ""), e);
      return;
    }
    ControlLog log = ControlLog.ofOneServer(new KafkaClients(server));
    resources.push(log);
    usable.add(new Server(server, preflight, version, log));
  }

  public List<Server> usable() {
    return usable;
  }

  public boolean hasFailed(@Nullable String server) {
    return failed.containsKey(Objects.toString(server, ""));
  }

  /** A sentence on each server that can't be used. */
  public List<String> failures() {
    return failed.entrySet().stream()
        .map(
            each ->
                "Server %s can't be read, and holds back its own rows. %s"
                    .formatted(each.getKey(), each.getValue().getMessage()))
        .toList();
  }

  /** Throws for a glob or a column rule that matches nothing on any server. */
  public void checkSelection() {
    usable.forEach(server -> server.preflight.checkSelection(server.log.refresh()));
    if (failed.isEmpty()
        && usable.stream().anyMatch(server -> !server.config.serverNames().isEmpty())) {
      List<TableName> all =
          usable.stream()
              .flatMap(server -> server.preflight.tables(server.log.knownTables()).stream())
              .distinct()
              .toList();
      usable.forEach(server -> server.preflight.checkGlobsAmong(all));
    }
  }

  @Override
  public void close() {
    resources.forEach(Quietly::close);
  }
}
