package io.lakehop.verify.compare;

import static java.util.Objects.requireNonNull;

import io.lakehop.flink.local.ScratchFolder;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.MySqlErrors;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.state.TableState;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.connect.TableLocked;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * Verifies each table in each of its stores: a mirror against MySQL, and the others against Kafka.
 */
public final class Verifier {
  private final Config config;
  private final KafkaClients clients;
  private final Lake lake;
  private final PipelineWatch watch;
  private final int show;
  private final List<Verdicts.Table> verdicts = new ArrayList<>();

  private Verifier(Config config, Lake lake, PipelineWatch watch, int show) {
    this.config = config;
    this.clients = new KafkaClients(config);
    this.lake = lake;
    this.watch = watch;
    this.show = show;
  }

  /**
   * Verifies the tables that {@code choose} picks from all.
   *
   * @param patience the longest wait for a running pipeline to catch up
   * @param show how many differing rows of each table to describe
   */
  public static Verdicts verify(
      Config config, UnaryOperator<List<TableName>> choose, Duration patience, int show)
      throws IOException {
    MySqlConfig mysql = config.mysql();
    try (MySqlSession session = mysql == null ? null : MySqlSession.open(mysql);
        Lake lake = Lakes.open(config);
        PipelineWatch watch = new PipelineWatch(config, lake, patience);
        ScratchFolder scratch = ScratchFolder.create(config);
        Mirrors mirrors =
            session == null
                ? null
                : new Mirrors(config, session, lake, watch, scratch.folder(), show)) {
      Verifier verifier = new Verifier(config, lake, watch, show);
      List<TableName> all = new ArrayList<>(mirrors == null ? List.of() : mirrors.tables());
      config.streams().forEach(stream -> all.add(stream.table()));
      for (TableName table : choose.apply(all)) {
        verifier.verify(table, mirrors);
      }
      List<Verdicts.Table> verdicts = verifier.verdicts;
      if (mirrors != null) {
        verdicts.addAll(mirrors.verdicts());
      }
      if (verdicts.isEmpty()) {
        throw LakehopException.setup(
            "MySQL no longer has any table that mysql.tables selects, so there is nothing to compare.");
      }
      verdicts.sort(
          Comparator.comparing(Verdicts.Table::table)
              .thenComparing(Verdicts.Table::target, Comparator.reverseOrder()));
      return new Verdicts(
          verdicts.stream().allMatch(Verdicts.Table::isEqual),
          watch.stopped().orElse(null),
          verdicts,
          List.of(),
          List.of());
    } catch (SQLException e) {
      throw MySqlErrors.explain(e, config.requireMysql().address(), config.requireMysql().user());
    }
  }

  private void verify(TableName table, @Nullable Mirrors mirrors) throws IOException, SQLException {
    StreamConfig stream = config.stream(table).orElse(null);
    TableOptions options = stream == null ? config.optionsFor(table) : stream.options();
    for (Store store : config.storesFor(options)) {
      try {
        if (stream != null) {
          account(
              store,
              admin ->
                  SourceTopic.Events.of(
                      stream,
                      TopicRange.of(clients, admin, stream.topic())
                          .orElseThrow(
                              () ->
                                  new TableProblem(
                                      ProblemCode.LOST_TOPIC, stream.missingTopic()))));
        } else if (options.mode() == Mode.CHANGELOG) {
          account(store, admin -> changelog(table));
        } else {
          requireNonNull(mirrors).compare(table, store);
        }
      } catch (TableProblem | TableLocked problem) {
        verdicts.add(
            Verdicts.Table.notCompared(
                table,
                store,
                options.modeOrMirror() == Mode.MIRROR ? Verdicts.MYSQL : Verdicts.KAFKA,
                watch
                    .problem(table, store)
                    .orElse(
                        problem instanceof TableProblem known
                            ? known.problem()
                            : TableLocked.PROBLEM)));
      }
    }
  }

  private SourceTopic changelog(TableName table) {
    ControlLog log = watch.log().refresh();
    return log.table(table)
        .map(TableState::feed)
        .filter(feed -> feed.mode() == Mode.CHANGELOG && !feed.draft())
        .map(feed -> SourceTopic.of(log, table, feed))
        .orElseThrow(
            () ->
                new TableProblem(
                    ProblemCode.NOT_COMPARABLE,
                    "Its changelog has not begun. Run `lakehop run --until-caught-up`."));
  }

  private void account(Store store, Function<Admin, SourceTopic> origin) throws IOException {
    watch.log();
    try (Admin admin = clients.admin()) {
      TargetTable target =
          TargetTable.of(config, lake, origin.apply(admin), store, SourceSample.NONE);
      verdicts.add(new Accounting(clients, lake, watch, target, show).verdict(admin));
    }
  }

  static TableProblem noTable(LakeTableId place) {
    return new TableProblem(
        ProblemCode.NOT_COMPARABLE,
        "The lake has no table " + place + ". Run `lakehop run --until-caught-up`.");
  }
}
