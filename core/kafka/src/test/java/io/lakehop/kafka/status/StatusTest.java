package io.lakehop.kafka.status;

import static io.lakehop.model.state.Heartbeat.Hop.CDC_TO_KAFKA;
import static io.lakehop.model.state.Heartbeat.Hop.KAFKA_TO_LAKE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.lakehop.kafka.control.ControlState;
import io.lakehop.kafka.status.Alert.Severity;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Settings;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.DerivedState;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.JobState;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.TableState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StatusTest {
  private static final Instant START = Instant.parse("2025-01-06T00:00:00Z");
  private static final TableName ORDERS = new TableName("shop", "orders");
  private static final BinlogPosition POSITION = new BinlogPosition("binlog.000001", 4);
  private static final Config CONFIG =
      new Config(
          "shop",
          "state",
          true,
          List.of(),
          null,
          new Settings(Map.of()),
          null,
          List.of(),
          List.of(),
          List.of());

  private final ControlState log = new ControlState();
  private Backlog backlog = Backlog.IGNORED;

  @Test
  void aHopIsDownAfterEightSilentSecondsAndItsTablesAreStalled() {
    write(0, liveTable());
    beat(0, CDC_TO_KAFKA);
    beat(7, KAFKA_TO_LAKE);

    assertThat(alertsAt(7)).isEmpty();
    assertThat(tableAt(7).stalled()).isFalse();
    assertThat(alertsAt(8))
        .extracting(Alert::severity, Alert::command)
        .containsExactly(tuple(Severity.ERROR, "lakehop cdc-to-kafka"));
    assertThat(tableAt(8).stalled()).isTrue();
    assertThat(alertsAt(15))
        .extracting(Alert::severity, Alert::command)
        .containsExactly(tuple(Severity.ERROR, "lakehop run"));
  }

  @Test
  void aPipelineThatNeverRanGetsOnlyAWarning() {
    assertThat(alertsAt(0))
        .extracting(Alert::severity, Alert::code)
        .containsExactly(tuple(Severity.WARNING, ProblemCode.JOB_NOT_RUNNING));
  }

  @Test
  void aRunThatCaughtUpIsFinishedUntilALaterRunIsHeard() {
    beat(0, CDC_TO_KAFKA);
    write(1, JobState.finished(CDC_TO_KAFKA, 1));
    assertThat(statusAt(60).cdcToKafka()).isEqualTo(new JobStatus(false, 60L, true, null));

    write(60, new Heartbeat(CDC_TO_KAFKA, 2, 2, null, null));
    assertThat(statusAt(61).cdcToKafka()).isEqualTo(new JobStatus(true, 1L, false, null));
  }

  @Test
  void anOutageCountsAsRetriedForTwoMinutes() {
    write(0, JobState.failed(CDC_TO_KAFKA, new Problem(ProblemCode.MYSQL_AWAY, "Away.")));

    assertThat(statusAt(119).cdcToKafka().problem().message()).contains("has failed");
    assertThat(statusAt(120).cdcToKafka().problem().message()).contains("has stopped");
  }

  @Test
  void aFailureStandsWhileTheJobRunsButIsNotBlamedForAMuchLaterStop() {
    write(0, JobState.failed(CDC_TO_KAFKA, new Problem(ProblemCode.MYSQL_AWAY, "Away.")));
    beat(300, CDC_TO_KAFKA);

    assertThat(statusAt(301).cdcToKafka().problemCode()).isEqualTo(ProblemCode.MYSQL_AWAY);
    assertThat(statusAt(310).cdcToKafka().problemCode()).isEqualTo(ProblemCode.JOB_NOT_RUNNING);
  }

  @Test
  void aStallCountsOnlyWhileItsHeartbeatsCome() {
    write(
        0,
        new Heartbeat(KAFKA_TO_LAKE, 0, 1, new Problem(ProblemCode.JOB_STALLED, "Waits."), null));

    assertThat(statusAt(1).kafkaToLake().problemCode()).isEqualTo(ProblemCode.JOB_STALLED);
    assertThat(statusAt(9).kafkaToLake().problemCode()).isEqualTo(ProblemCode.JOB_NOT_RUNNING);
  }

  @Test
  void theLagCountsFromTheOldestChangeThatReadersLack() {
    write(0, liveTable());
    write(
        0,
        new LakeState(
            ORDERS,
            Store.HIVE,
            "g",
            List.of(8L),
            List.of(4L),
            1,
            4,
            0,
            0,
            millis(20),
            null,
            null,
            false));
    assertThat(tableAt(60).lagSeconds()).as("before any mark").isNull();

    write(50, new Mark(POSITION, millis(50), 0, 0));
    assertThat(tableAt(60).lagSeconds()).isEqualTo(10);

    backlog = (topic, from, ends) -> List.of(new Backlog.First(millis(30), millis(35)));
    assertThat(tableAt(60))
        .extracting(TableStatus::lagSeconds, TableStatus::lagRecords, TableStatus::uncommitted)
        .containsExactly(30L, 6L, 2L);
    assertThat(tableAt(60).targets())
        .extracting(TableStatus.InTarget::waitSeconds, TableStatus.InTarget::secondsSinceCommit)
        .containsExactly(tuple(25L, 40L));
  }

  @Test
  void headroomIsLowOnceItIsBelowBothTheLagAndSixHours() {
    write(0, new Mark(POSITION, millis(0), 0, 3600));
    assertThat(alertsAt(1800)).map(Alert::code).doesNotContain(ProblemCode.LOW_BINLOG_HEADROOM);
    assertThat(alertsAt(1801)).map(Alert::code).contains(ProblemCode.LOW_BINLOG_HEADROOM);

    write(0, new Mark(POSITION, millis(0), 0, 24 * 3600));
    assertThat(alertsAt(18 * 3600))
        .map(Alert::code)
        .doesNotContain(ProblemCode.LOW_BINLOG_HEADROOM);
    assertThat(alertsAt(18 * 3600 + 1)).map(Alert::code).contains(ProblemCode.LOW_BINLOG_HEADROOM);
  }

  @Test
  void aTableThatHopTwoBlocksIsAnErrorWithItsCommand() {
    write(0, liveTable());
    write(
        0,
        LakeState.blocked(
            ORDERS,
            Store.ICEBERG,
            "g",
            List.of(0L),
            new Problem(ProblemCode.DAMAGED_MIRROR, "Lost.")));

    assertThat(tableAt(0).isBlockedInLake()).isTrue();
    assertThat(alertsAt(0).get(0))
        .isEqualTo(
            new Alert(
                Severity.ERROR,
                ProblemCode.DAMAGED_MIRROR,
                null,
                "shop.orders",
                "shop.orders is blocked. Lost.",
                "lakehop resync --table shop.orders --rebuild"));
  }

  @Test
  void aSilentDerivedTableIsStoppedWhichIsAnErrorUnlessItHadFinished() {
    DerivedState live = DerivedState.first(ORDERS).reached(millis(0), 1, millis(0), null);
    write(0, live);
    assertThat(tableAt(7).phase()).isEqualTo("live");
    assertThat(tableAt(8).phase()).isEqualTo("stopped");
    assertThat(alertsAt(8)).map(Alert::command).contains("lakehop derive");

    write(0, live.asFinished());
    assertThat(alertsAt(8)).map(Alert::command).doesNotContain("lakehop derive");
  }

  private static TableState liveTable() {
    Feed feed =
        new Feed(
            "topic",
            "id",
            "g",
            Mode.MIRROR,
            1,
            List.of(0L),
            List.of(10L),
            false,
            true,
            null,
            0,
            null);
    TableState.Counts counts = new TableState.Counts(10, 0, 0);
    return new TableState(
        ORDERS,
        TableState.Phase.LIVE,
        null,
        feed,
        POSITION,
        null,
        null,
        counts,
        null,
        null,
        null,
        null,
        null,
        null);
  }

  private void beat(long second, Heartbeat.Hop hop) {
    write(second, new Heartbeat(hop, 1, 1, null, null));
  }

  private void write(long second, ControlRecord record) {
    log.accept(record, START.plusSeconds(second));
  }

  private static long millis(long second) {
    return START.plusSeconds(second).toEpochMilli();
  }

  private Status statusAt(long second) {
    return Status.of(CONFIG, log, Map.of(), backlog, START.plusSeconds(second));
  }

  private TableStatus tableAt(long second) {
    return statusAt(second).tables().get(0);
  }

  private List<Alert> alertsAt(long second) {
    return Alert.in(statusAt(second), true, true);
  }
}
