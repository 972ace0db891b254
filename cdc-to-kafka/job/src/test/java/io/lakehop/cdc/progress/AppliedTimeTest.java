package io.lakehop.cdc.progress;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.mysql.server.Replication;
import io.lakehop.mysql.server.ReplicationFilter;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class AppliedTimeTest {
  private static final ReplicationFilter ALL = new ReplicationFilter("", "", "", "", "", "");

  private final AppliedTime time = new AppliedTime(false);

  private static Replication.Channel channel(
      String name, long behind, long received, long applied) {
    return new Replication.Channel(
        name,
        null,
        behind,
        new BinlogPosition("b.1", received),
        new BinlogPosition("b.1", applied),
        false,
        ALL);
  }

  private OptionalLong look(long at, Replication.Channel... channels) {
    return time.after(new Replication(List.of(channels), null, ALL, ""), at);
  }

  @Test
  void aServerThatIsNoReplicaIsAtItsClock() {
    assertThat(look(50_000)).hasValue(50_000);
  }

  @Test
  void aReplicaIsAtTheLookWhoseBacklogItHasApplied() {
    assertThat(look(50_000, channel("", 0, 10, 10))).isEmpty();
    assertThat(look(51_000, channel("", 0, 30, 20))).hasValue(50_000);
    assertThat(look(52_000, channel("", 0, 40, 20))).isEmpty();
    assertThat(look(53_000, channel("", 3, 40, 20))).hasValue(49_000);
  }

  @Test
  void oneThatIsStillFetchingIsAtItsLastTransaction() {
    look(50_000, channel("", 0, 10, 10));
    time.replicated(1, 7_000);
    assertThat(look(51_000, channel("", 0, 20, 20))).hasValue(7_000);
    assertThat(look(52_000, channel("", 0, 20, 20))).as("a pause in the backlog").isEmpty();
    assertThat(time.isUndecided()).isTrue();
    time.replicated(1, 51_500);
    assertThat(look(53_000, channel("", 0, 30, 30))).hasValue(51_500);
    assertThat(look(54_000, channel("", 0, 30, 30))).hasValue(53_000);
  }

  @Test
  void oneThatWasBehindHasCaughtUpAfterTenSecondsOfSilence() {
    AppliedTime resumed = new AppliedTime(true);
    Replication idle = new Replication(List.of(channel("", 0, 10, 10)), null, ALL, "");
    for (long at = 50_000; at < 60_000; at += 1_000) {
      assertThat(resumed.after(idle, at)).isEmpty();
    }
    assertThat(resumed.after(idle, 60_000)).hasValue(59_000);
    assertThat(resumed.isUndecided()).isFalse();
  }

  @Test
  void theSlowestChannelCounts() {
    look(50_000, channel("a", 0, 10, 10), channel("b", 0, 10, 10));
    assertThat(look(51_000, channel("a", 0, 10, 10), channel("b", 20, 90, 10))).hasValue(30_000);
    BinlogPosition end = new BinlogPosition("b.1", 90);
    assertThat(
            look(
                52_000,
                channel("a", 0, 10, 10),
                new Replication.Channel("b", "stopped", 0, end, end, true, ALL)))
        .isEmpty();
    assertThat(look(53_000, channel("a", 0, 10, 10), channel("b", 0, 90, 90)))
        .as("just started again")
        .isEmpty();
  }

  @Test
  void aDelayedChannelsCommitsDoNotCountAgainstAnother() {
    look(100_000, channel("a", 0, 10, 10), channel("b", 60, 90, 10));
    time.replicated(2, 41_000);
    assertThat(look(101_000, channel("a", 0, 10, 10), channel("b", 60, 90, 20))).hasValue(40_000);
    time.replicated(1, 7_000);
    assertThat(look(102_000, channel("a", 0, 20, 20), channel("b", 60, 90, 20)))
        .as("one that the delay does not explain")
        .isEmpty();
  }

  @Test
  void aHiddenStatusProvesNothing() {
    assertThat(time.after(new Replication(List.of(), "GRANT", ALL, ""), 50_000)).isEmpty();
  }
}
