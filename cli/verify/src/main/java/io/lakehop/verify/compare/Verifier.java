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
import io.lakehop.model.config.HiveConfig;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.MySqlErrors;
import io.lakehop.model.error.Problem;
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

/** Verifies each table in each target: mirrors against MySQL, and other tables against Kafka. */
public final class Verifier {
  private final Config config;
  private final KafkaClients clients;
  private final Lake lake;
  private final PipelineWaiter waiter;
  private final int show;
  private final List<VerifyReport.Table> verdicts = new ArrayList<>();

  private Verifier(Config config, Lake lake, PipelineWaiter waiter, int show) {
    this.config = config;
    this.clients = new KafkaClients(config);
    this.lake = lake;
    this.waiter = waiter;
    this.show = show;
  }

  /** The default of {@code --wait}, which leaves time for one Hive commit. */
  public static Duration defaultWait(Config config) {
    HiveConfig hive = config.requireLake().hive();
    return Duration.ofMinutes(5).plus(hive == null ? Duration.ZERO : hive.commitInterval());
  }

  /**
   * Verifies the tables that {@code choose} picks from all.
   *
   * @param patience the longest wait for a running pipeline to catch up
   * @param show how many differing rows of each table to describe
   */
  public static VerifyReport verify(
      Config config, UnaryOperator<List<TableName>> choose, Duration patience, int show)
      throws IOException {
    MySqlConfig mysql = config.mysql();
    try (MySqlSession session = mysql == null ? null : MySqlSession.open(mysql);
        Lake lake = Lakes.open(config);
        PipelineWaiter waiter = new PipelineWaiter(config, lake, patience);
        ScratchFolder scratch = ScratchFolder.create(config);
        MirrorVerifier mirrors =
            session == null
                ? null
                : new MirrorVerifier(config, session, lake, waiter, scratch.folder(), show)) {
      Verifier verifier = new Verifier(config, lake, waiter, show);
      List<TableName> all = new ArrayList<>(mirrors == null ? List.of() : mirrors.tables());
      config.streams().forEach(stream -> all.add(stream.table()));
      for (TableName table : choose.apply(all)) {
        verifier.verify(table, mirrors);
      }
      List<VerifyReport.Table> verdicts = verifier.verdicts;
      if (mirrors != null) {
        verdicts.addAll(mirrors.verdicts());
      }
      if (verdicts.isEmpty()) {
        throw LakehopException.setup(
            "MySQL no longer has any table that mysql.tables selects, so there is nothing to compare.");
      }
      verdicts.sort(
          Comparator.comparing(VerifyReport.Table::table)
              .thenComparing(VerifyReport.Table::target, Comparator.reverseOrder()));
      return VerifyReport.of(verdicts, waiter.stopped().orElse(null), List.of());
    } catch (SQLException e) {
      throw MySqlErrors.explain(e, config.requireMysql().address(), config.requireMysql().user());
    }
  }

  private void verify(TableName table, @Nullable MirrorVerifier mirrors)
      throws IOException, SQLException {
    StreamConfig stream = config.stream(table).orElse(null);
    TableOptions options = stream == null ? config.optionsFor(table) : stream.options();
    for (Target target :
        config.targetsFor(options, stream == null ? options.modeOrMirror() : Mode.STREAM)) {
      Store store = target.store();
      try {
        if (stream != null) {
          verifyOffsets(store, admin -> streamTopic(stream, admin));
        } else if (options.mode() == Mode.CHANGELOG) {
          verifyOffsets(store, admin -> changelogTopic(table));
        } else {
          requireNonNull(mirrors).compare(table, target);
        }
      } catch (TableProblem | TableLocked e) {
        String source =
            options.modeOrMirror() == Mode.MIRROR ? VerifyReport.MYSQL : VerifyReport.KAFKA;
        Problem thrown = e instanceof TableProblem known ? known.problem() : TableLocked.PROBLEM;
        Problem problem = waiter.problem(table, target).orElse(thrown);
        verdicts.add(VerifyReport.Table.notCompared(table, target, source, problem));
      }
    }
  }

  private SourceTopic streamTopic(StreamConfig stream, Admin admin) {
    return TopicRange.of(clients, admin, stream.topic())
        .map(range -> SourceTopic.Events.of(stream, range))
        .orElseThrow(() -> new TableProblem(ProblemCode.LOST_TOPIC, stream.missingTopic()));
  }

  private SourceTopic changelogTopic(TableName table) {
    ControlLog log = waiter.log().refresh();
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

  private void verifyOffsets(Store store, Function<Admin, SourceTopic> topic) throws IOException {
    // Throws at once if Kafka did not answer.
    waiter.log();
    try (Admin admin = clients.admin()) {
      TargetTable target =
          TargetTable.of(config, lake, topic.apply(admin), store, SourceSample.NONE);
      verdicts.add(new OffsetVerifier(clients, lake, waiter, target, show).verdict(admin));
    }
  }

  static TableProblem noTable(LakeTableId place) {
    return new TableProblem(
        ProblemCode.NOT_COMPARABLE,
        "The lake has no table " + place + ". Run `lakehop run --until-caught-up`.");
  }
}
