package io.lakehop.cdc.preflight;

import io.lakehop.cdc.mask.ColumnRuleCheck;
import io.lakehop.cdc.mask.RenamedColumnGuard;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.config.RowFilter;
import io.lakehop.model.config.TableGlob;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.MySqlErrors;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableState;
import io.lakehop.model.text.Spelling;
import io.lakehop.mysql.binlog.BinlogScan;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.connect.TableLocked;
import io.lakehop.mysql.schema.CascadeGraph;
import io.lakehop.mysql.schema.InformationSchema;
import io.lakehop.mysql.schema.TableDefinition;
import io.lakehop.mysql.server.BinlogDurability;
import io.lakehop.mysql.server.BinlogRetention;
import io.lakehop.mysql.server.MirrorObstacles;
import io.lakehop.mysql.server.ReplicaStatus;
import io.lakehop.mysql.server.Replication;
import io.lakehop.mysql.server.ReplicationFilter;
import io.lakehop.mysql.server.ResumePlan;
import io.lakehop.mysql.server.SnapshotReplica;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds out whether hop 1 can work with a server and a config. It changes nothing. */
public final class Preflight {

  private final MySqlSession session;
  private final Config config;
  private final MySqlConfig mysql;
  private final InformationSchema catalog;
  private final ReplicaStatus replica;

  /**
   * A table that the config selects.
   *
   * @param schema null if there is a problem
   * @param notes on what the table will cost, or what may surprise
   * @param cascades one for each foreign key that can change its rows
   */
  public record Source(
      TableName table,
      @Nullable TableSchema schema,
      long rowsEstimated,
      List<CascadeForecast> cascades,
      List<String> notes,
      @Nullable Problem problem) {}

  public Preflight(MySqlSession session, Config config) {
    this.session = session;
    this.config = config;
    this.mysql = config.requireMysql();
    this.catalog = new InformationSchema(session, config);
    this.replica = new ReplicaStatus(session, mysql);
  }

  /** Throws if a setting or a privilege is wrong, and else gives the server's version. */
  public String checkServer() {
    String reconnect = ", keep it in the server's configuration, and reconnect the applications.";
    String wrong =
        Stream.of(
                expect(
                    "log_bin", "ON", "Set log_bin in the server's configuration and restart it."),
                expect("binlog_format", "ROW", "Run SET GLOBAL binlog_format = ROW" + reconnect),
                expect(
                    "binlog_row_image",
                    "FULL",
                    "Run SET GLOBAL binlog_row_image = FULL" + reconnect))
            .flatMap(Optional::stream)
            .collect(Collectors.joining(" It also has "));
    if (!wrong.isEmpty()) {
      throw LakehopException.setup("MySQL at " + mysql.address() + " has " + wrong);
    }
    if (session.variable("server_id").equals(String.valueOf(mysql.serverId()))) {
      throw LakehopException.usage(
          "mysql.server-id is the server's own id. Choose another number.");
    }
    BinlogPosition end = needing("REPLICATION CLIENT", session::position);
    needing("REPLICATION SLAVE", () -> BinlogScan.fileCreated(mysql, end.file()));
    return session.variable("version");
  }

  /**
   * Throws if tables can change without the binlog showing it, as on some replicas.
   *
   * @param startsJob whether a job is about to start. If there are flowing tables, the refusal is
   *     left to the job, which first records that those tables may have missed changes
   */
  public void checkBinlogIsWhole(boolean startsJob, BooleanSupplier hasFlowingTables) {
    ReplicaStatus.Refusal refusal =
        replica.refusal(replica.look()).or(replica::filterRefusal).orElse(null);
    if (refusal == null) {
      return;
    }
    if (!refusal.hidesChanges() || !hasFlowingTables.getAsBoolean()) {
      throw LakehopException.setup(refusal.why());
    }
    if (!startsJob) {
      throw LakehopException.setup(
          refusal.why()
              + " The mirrored tables may have missed changes, so after that run `lakehop resync --table '*.*'`.");
    }
  }

  /** What users should know of a server that hop 1 can work with. */
  public List<String> remarks() {
    List<String> remarks = new ArrayList<>();
    Replication replication = replica.look();
    if (replication.mayBeReplica()) {
      remarks.add(
          replication
              .remark()
              .map(replica -> "warning: " + replica.note())
              .orElse("MySQL takes changes from other servers, so the lag includes its own."));
    }
    String lapses = BinlogDurability.lapses(session);
    if (!lapses.isEmpty()) {
      remarks.add(
          "MySQL has %s, so after a crash its binlog may differ from its tables. Every mirror is then read again, and every changelog has a gap. The value 1 spares that."
              .formatted(lapses));
    }
    if (session.variable("binlog_order_commits").equals("OFF")
        && !session.variable("gtid_mode").equals("ON")) {
      remarks.add(
          "MySQL has binlog_order_commits = OFF and no GTIDs, so each chunk of a read waits for an instant with no commit. Turn either on.");
    }
    Optional.ofNullable(BinlogRetention.of(session).remark()).ifPresent(remarks::add);
    mysql.onReplica().map(this::remarkOnReplica).ifPresent(remarks::add);
    return remarks;
  }

  private String remarkOnReplica(MySqlConfig other) {
    try (MySqlSession there = MySqlSession.open(other)) {
      return new SnapshotReplica(there, other)
          .obstacle(SnapshotReplica.committedOn(session), catalog.capturedTables())
          .map(why -> "warning: " + why)
          .orElse("Tables are read from the replica at " + other.address() + ".");
    } catch (LakehopException e) {
      if (e.fault() != LakehopException.Fault.OUTAGE) {
        throw e;
      }
      return "warning: Reads will wait for mysql.snapshot.host. " + e.getMessage();
    }
  }

  private Optional<String> expect(String variable, String wanted, String fix) {
    return Optional.of(session.variable(variable))
        .filter(actual -> !actual.equalsIgnoreCase(wanted))
        .map(
            actual -> "%s = %s, and Lakehop needs %s. %s".formatted(variable, actual, wanted, fix));
  }

  private <T> T needing(String privilege, Supplier<T> attempt) {
    try {
      return attempt.get();
    } catch (LakehopException e) {
      // Some servers answer a binlog request without the privilege as a failed login.
      if (!MySqlErrors.isDenial(MySqlSession.errorCode(e)) && MySqlSession.errorCode(e) != 1045) {
        throw e;
      }
      throw LakehopException.setup(
          "User '%s' lacks the %s privilege on MySQL at %s. Run: GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %s;"
              .formatted(mysql.user(), privilege, mysql.address(), catalog.account()),
          e);
    }
  }

  /**
   * Throws for a glob that matches nothing. With several servers, {@link Preflights} does that.
   *
   * @param known tables that were mirrored before, and so are no typo even if they are gone now
   */
  public void checkGlobs(Collection<TableName> known) {
    List<TableName> all = tables(known);
    if (config.serverNames().isEmpty()) {
      checkGlobsAmong(all);
      if (all.stream().noneMatch(mysql::captures)) {
        throw LakehopException.usage("mysql.exclude leaves no table to mirror. Narrow it.");
      }
    }
  }

  /** The tables that the user can see, and the known ones. */
  List<TableName> tables(Collection<TableName> known) {
    return Stream.concat(catalog.visibleTables().stream(), known.stream()).distinct().toList();
  }

  /** An entry under {@code tables} may also be for a merged table. */
  void checkGlobsAmong(List<TableName> all) {
    mysql.tables().forEach(glob -> expectMatch("mysql.tables", glob, all));
    config.tables().stream()
        .filter(
            rule ->
                rule.options().rows().mergeInto() != null
                    || rule.options().rows().where() != null
                    || !rule.options().columns().namesByRule().isEmpty()
                    || config.mergedTables().stream().noneMatch(rule.glob()::matches))
        .forEach(rule -> expectMatch("tables", rule.glob(), all));
  }

  /** Throws for a glob or a column rule that matches nothing. */
  public void checkSelection(ControlLog log) {
    checkGlobs(log.knownTables());
    ColumnRuleCheck.run(config, catalog, log);
  }

  /** Names the tables that a glob selects, but that belong to an online schema change. */
  public List<String> remarksOnShadows(ControlLog log) {
    return catalog.shadows(catalog.visibleTables(), log.knownTables()).stream()
        .map(
            shadow ->
                shadow
                    + " is left out, as an online schema change's own. To mirror it, name it in mysql.tables.")
        .toList();
  }

  /** Where hop 1 would resume, if it has run before. It throws if it can't on this server. */
  public Optional<ResumePlan> resumption(ControlLog log) {
    return log.own()
        .resumePoint()
        .map(stored -> ResumePlan.find(config, session, Optional.of(stored)));
  }

  public RenamedColumnGuard columnGuard(ControlLog log) {
    return new RenamedColumnGuard(config, log, catalog);
  }

  private void expectMatch(String setting, TableGlob glob, List<TableName> tables) {
    if (tables.stream().anyMatch(glob::matches)) {
      return;
    }
    Set<String> candidates = new TreeSet<>();
    for (TableName table : tables) {
      candidates.add(glob.table().equals("*") ? table.database() + ".*" : table.toString());
    }
    throw LakehopException.usage(
        "%s: %s matches no table that user '%s' can see (views do not count). %sIf the name is right, run: GRANT SELECT ON %s.* TO %s;"
            .formatted(
                setting,
                glob,
                mysql.user(),
                candidates.isEmpty() ? "" : Spelling.advice(glob.toString(), candidates) + " ",
                glob.database().matches(".*[*?].*") ? "*" : TableName.quote(glob.database()),
                catalog.account()));
  }

  /** Whether the config selects a table that hop 1 has not sent. */
  public boolean hasNewTables(ControlLog log) {
    return catalog.capturedTables(List.of(), log.knownTables()).stream()
        .anyMatch(table -> log.table(table).map(TableState::feed).isEmpty());
  }

  /**
   * The tables to mirror. Tables that were mirrored before are looked up even if the user can't see
   * them now.
   */
  public List<Source> sources(Collection<TableName> mirrored, Collection<TableName> known) {
    List<TableName> captured = catalog.capturedTables(mirrored, known);
    List<ReplicationFilter> filters = replica.look().filters();
    CascadeGraph cascades = new CascadeGraph(catalog, captured);
    Map<TableName, TableDefinition> fit = new HashMap<>();
    List<Source> sources = new ArrayList<>();
    for (TableName table : captured) {
      long rows = catalog.size(table).rows();
      try {
        Problem obstacle =
            MirrorObstacles.of(table, mysql, catalog, cascades, filters).orElse(null);
        TableDefinition found = catalog.define(table).orElse(null);
        if (found != null && obstacle == null) {
          fit.put(catalog.fold(table), found);
          sources.add(new Source(table, found.schema(), rows, List.of(), notes(found), null));
        } else if (found != null) {
          sources.add(new Source(table, null, rows, List.of(), List.of(), obstacle));
        }
      } catch (TableProblem | TableLocked problem) {
        sources.add(
            new Source(
                table,
                null,
                rows,
                List.of(),
                List.of(),
                problem instanceof TableProblem unfit ? unfit.problem() : TableLocked.PROBLEM));
      }
    }
    boolean areLogged = catalog.logsCascades();
    sources.replaceAll(
        source ->
            source.schema == null
                ? source
                : new Source(
                    source.table,
                    source.schema,
                    source.rowsEstimated,
                    cascades.keysOf(source.table).stream()
                        .map(
                            key ->
                                CascadeForecast.of(
                                    key,
                                    areLogged,
                                    cascades,
                                    name -> Optional.ofNullable(fit.get(name))))
                        .toList(),
                    source.notes,
                    null));
    return sources;
  }

  private List<String> notes(TableDefinition found) {
    RowFilter filter = found.filter();
    Stream<String> onText =
        Stream.of(
                "Its `where` compares text exactly, whatever the collation: 'Paid' is not 'paid'.")
            .filter(any -> filter != null && filter.comparesText());
    return Stream.concat(onText, notesOnKey(found).stream()).toList();
  }

  private List<String> notesOnKey(TableDefinition found) {
    if (found.traits().keyIsUnique()
        || config.optionsFor(found.schema().table()).modeOrMirror() != Mode.MIRROR) {
      return List.of();
    }
    return List.of(
        "No unique index keeps its key unique, so new keys are looked up in MySQL%s, and a duplicate blocks it. A unique index spares that."
            .formatted(catalog.isKeyIndexed(found.schema()) ? "" : ", by scans of the table"));
  }
}
