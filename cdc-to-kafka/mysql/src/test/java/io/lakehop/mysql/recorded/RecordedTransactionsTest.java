package io.lakehop.mysql.recorded;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.state.ResumePoint;
import io.lakehop.mysql.binlog.BinlogDecoder;
import io.lakehop.mysql.binlog.Gtids;
import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.binlog.SqlMode;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks what a listener hears of the recorded binlogs, also when the reader stops and resumes. */
class RecordedTransactionsTest {
  private static final int ROTATE = 4;
  private static final int FORMAT_DESCRIPTION = 15;
  private static final int XID = 16;

  static List<Recording> all() {
    return Recording.all();
  }

  static Stream<Recording> traced() {
    return all().stream().filter(recording -> !recording.expectedTrace().isEmpty());
  }

  static Stream<Recording> transactions() {
    return Stream.of("mysql/transactions", "mariadb/transactions").map(Recording::load);
  }

  @ParameterizedTest
  @MethodSource("traced")
  void aListenerHearsWhatTheScriptDid(Recording recording) {
    assertThat(Replay.of(recording).trace).containsExactlyElementsOf(recording.expectedTrace());
  }

  @ParameterizedTest
  @MethodSource("all")
  void theReaderEndsAtTheServersPositionAndGtids(Recording recording) {
    BinlogDecoder decoder = Replay.of(recording).decoder;

    assertThat(decoder.isBetweenTransactions()).isTrue();
    assertThat(decoder.position()).isEqualTo(recording.facts().end());
    assertThat(decoder.resumePoint().gtids())
        .isEqualTo(Gtids.parse(recording.facts().gtids()).toString());
    assertThat(decoder.resumePoint().preparedXa()).isEmpty();
  }

  /** MariaDB tells only the second. */
  @ParameterizedTest
  @MethodSource("all")
  void eachCommitHasItsTimeAndItsServer(Recording recording) {
    long earliest =
        recording.facts().startMillis() - (recording.name().startsWith("mariadb") ? 1000 : 0);

    assertThat(Replay.of(recording).commits)
        .isNotEmpty()
        .allSatisfy(
            commit -> {
              assertThat(commit.micros() / 1000).isBetween(earliest, recording.facts().endMillis());
              assertThat(commit.origin()).isEqualTo(1);
              assertThat(commit.isReplicated()).isFalse();
            });
  }

  /** Without these, a script could go on passing while the server had ignored its setting. */
  @ParameterizedTest
  @CsvSource({
    "mysql/compression, 40", "mysql/mysql-json, 39", "mysql/mysql-gtids, 42",
        "mysql/mysql-gtids, 34", "mysql/transactions, 38",
    "mariadb/compression, 165", "mariadb/compression, 166", "mariadb/compression, 167",
        "mariadb/compression, 168", "mariadb/transactions, 38"
  })
  void aRecordingHasTheEventsThatItIsFor(String name, int type) {
    assertThat(Recording.load(name).events()).anyMatch(event -> (event[4] & 0xFF) == type);
  }

  @ParameterizedTest
  @MethodSource("transactions")
  void aReaderThatResumesAfterAnyTransactionHearsTheRest(Recording recording) {
    Replay whole = Replay.of(recording);

    assertThat(whole.stops)
        .filteredOn(stop -> stop.point().preparedXa().isEmpty())
        .hasSizeGreaterThan(10)
        .allSatisfy(
            stop -> {
              Replay rest = resume(recording, stop);
              assertThat(rest.trace)
                  .isEqualTo(whole.trace.subList(stop.lines(), whole.trace.size()));
              assertThat(rest.decoder.resumePoint()).isEqualTo(whole.decoder.resumePoint());
            });
  }

  @ParameterizedTest
  @MethodSource("transactions")
  void anXaTransactionThatWasPreparedBeforeARestartMakesItsTablesUnknownIfItCommits(
      Recording recording) {
    assertThat(
            Replay.of(recording).stops.stream()
                .filter(stop -> !stop.point().preparedXa().isEmpty())
                .map(stop -> resume(recording, stop).trace.get(0)))
        .containsExactly(
            "unknown t: an XA transaction changed it, whose rows could not be held until its commit",
            "end");
  }

  @ParameterizedTest
  @MethodSource("transactions")
  void afterAFailoverNoTransactionIsHeardTwice(Recording recording) {
    Replay whole = Replay.of(recording);

    assertThat(whole.stops)
        .filteredOn(stop -> stop.point().preparedXa().isEmpty())
        .allSatisfy(
            stop -> {
              ResumePoint moved =
                  new ResumePoint(
                      "",
                      recording.facts().start(),
                      0,
                      stop.point().gtids(),
                      recording.facts().end(),
                      Map.of());
              assertThat(changes(new Replay(recording, moved).play(recording.events()).trace))
                  .isEqualTo(changes(whole.trace.subList(stop.lines(), whole.trace.size())));
            });
  }

  @ParameterizedTest
  @MethodSource("transactions")
  void aFileThatBreaksOffWithinATransactionIsACrash(Recording recording) {
    List<byte[]> events = recording.events();
    int firstCommit = indexOf(events, XID, 0);
    // The server announces the next file with a second, artificial rotation.
    int nextFile = indexOf(events, ROTATE, firstCommit) + 1;
    Replay replay =
        new Replay(recording, Replay.startOf(recording)).play(events.subList(0, firstCommit));
    assertThat(replay.decoder.isBetweenTransactions()).isFalse();

    replay.play(events.subList(nextFile, nextFile + 1));

    assertThat(replay.trace)
        .endsWith(
            "unknown t: a transaction was logged but not committed", "crashed", "end", "next file");
  }

  @ParameterizedTest
  @MethodSource("transactions")
  void aStatementComesWithItsSession(Recording recording) {
    List<LoggedStatement> statements = Replay.of(recording).statements;

    assertThat(statements)
        .allSatisfy(
            statement -> {
              assertThat(statement.database()).isEqualTo(Recording.DATABASE);
              assertThat(statement.mode().mariaDb())
                  .isEqualTo(recording.name().startsWith("mariadb"));
              assertThat(statement.mode().has(SqlMode.Flag.ANSI_QUOTES))
                  .isEqualTo(statement.sql().contains("\"altered\""));
              assertThat(statement.garbled()).isFalse();
            });
  }

  @Test
  void aTransactionWithoutAGtidLeavesTheSetUnknownUntilTheNextFile() {
    assertThat(
            Replay.of(Recording.load("mysql/mysql-gtids")).stops.stream()
                .map(stop -> stop.point().gtids() != null))
        .containsExactly(true, true, false, true);
  }

  /** A server first sends the description of the file in which a reader resumes. */
  private static Replay resume(Recording recording, Replay.Stop stop) {
    List<byte[]> events = recording.events();
    byte[] description =
        events.subList(0, stop.events()).stream()
            .filter(event -> event[4] == FORMAT_DESCRIPTION)
            .reduce((earlier, later) -> later)
            .orElseThrow();
    return new Replay(recording, stop.point())
        .play(List.of(description))
        .play(events.subList(stop.events(), events.size()));
  }

  private static List<String> changes(List<String> trace) {
    return trace.stream().filter(line -> !line.matches("end|next file")).toList();
  }

  private static int indexOf(List<byte[]> events, int type, int from) {
    return IntStream.range(from, events.size())
        .filter(at -> events.get(at)[4] == type)
        .findFirst()
        .orElseThrow();
  }
}
