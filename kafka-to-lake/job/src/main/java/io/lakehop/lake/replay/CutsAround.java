package io.lakehop.lake.replay;

import static io.lakehop.lake.replay.ReplayPlan.refusal;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.KeptCuts;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Cut;
import io.lakehop.model.state.Mark;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The two cuts that enclose a commit time. Hop 1 keeps a cut whenever a table's phase, generation
 * or schema version has changed, so any such change between them is the last before {@code after}.
 *
 * @param before the last kept cut at or before the time
 * @param after the next kept cut, or else the latest cut
 */
record CutsAround(Cut before, Cut after) {
  private static final Duration FIRST_LOOK = Duration.ofHours(1);

  /** Throws a {@link TableProblem} if Kafka has no such cuts. */
  static CutsAround find(KafkaClients clients, Cut latest, TableName table, Instant time) {
    if (!timeOf(latest).isAfter(time)) {
      throw refusal(
          "cdc-to-kafka has read MySQL only up to %s. Give an earlier --until, or let it catch up. A time with no offset is in UTC."
              .formatted(timeOf(latest)));
    }
    Search search = new Search(time);
    // The topic is indexed by hop 1's clock, and its first few cuts from any point lack tables.
    KeptCuts.read(
        clients,
        table.server(),
        Math.max(0, time.minus(FIRST_LOOK).toEpochMilli()),
        latest,
        search::add);
    if (search.before == null || !search.before.tables().containsKey(table)) {
      search = new Search(time);
      KeptCuts.read(clients, table.server(), 0, latest, search::add);
    }
    Cut after = search.after == null ? latest : search.after;
    if (search.before != null) {
      return new CutsAround(search.before, after);
    }
    Mark.Link link = latest.mark().link();
    throw refusal(
        link == null || link.lastKept() == 0
            ? "--until needs the cuts in topic %s, and cdc-to-kafka keeps none. See `lakehop check`."
                .formatted(clients.cutsTopic())
            : "Kafka has no cut as old as %s. The oldest that can be read in topic %s is at %s."
                .formatted(time, clients.cutsTopic(), timeOf(after)));
  }

  /** No record before the cut has a later commit time, and no record after it an earlier one. */
  static Instant timeOf(Cut cut) {
    return ofMicros(Math.max(cut.mark().sourceTime() * 1000, cut.mark().lastRecordMicros()));
  }

  static Instant ofMicros(long micros) {
    return Instant.ofEpochSecond(0, micros * 1000);
  }

  private static final class Search {
    private final Instant time;
    private @Nullable Cut before;
    private @Nullable Cut after;

    Search(Instant time) {
      this.time = time;
    }

    void add(Cut cut) {
      if (after == null && timeOf(cut).isAfter(time)) {
        after = cut;
      } else if (after == null) {
        before = cut;
      }
    }
  }
}
