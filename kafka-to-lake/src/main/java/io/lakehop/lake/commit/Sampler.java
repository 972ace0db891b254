package io.lakehop.lake.commit;

import static java.util.Objects.requireNonNull;

import io.lakehop.contract.error.KafkaErrors;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.kafka.TopicRange;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.Mode;
import io.lakehop.lake.consume.Sample;
import io.lakehop.lake.consume.Target;
import io.lakehop.lake.consume.Tombstones;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.util.IOUtils;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * Asks how the topics stand, for builds and Hive partitions, which complete by it. Only {@link
 * #sample} is for one thread.
 */
final class Sampler implements AutoCloseable {
  private final KafkaClients clients;
  private final Admin admin;
  private @Nullable ControlLog log;

  Sampler(KafkaClients clients) {
    this.clients = clients;
    this.admin = clients.admin();
  }

  /**
   * Whether a topic is still the one that the table was taken up in. A consumer goes by name, and
   * would read on in one that was created again.
   */
  Predicate<Feed> sameTopics(Set<String> topics) {
    try {
      Map<String, String> ids = clients.topicIds(admin, topics);
      return feed -> feed.topicId().equals(ids.get(feed.topic()));
    } catch (LakehopException e) {
      if (KafkaErrors.ofTopic(e).isEmpty()) {
        throw e;
      }
      // Each table then asks for itself.
      return feed -> false;
    }
  }

  /** The same for one topic, of which the broker that was asked may have heard late. */
  boolean awaitTopic(Feed feed) {
    return clients.awaitTopic(admin, feed);
  }

  boolean mayHaveLostTombstones(Feed feed, Table table, List<Long> offsets, Duration grace) {
    return Tombstones.mayBeLost(clients, admin, feed, table, offsets, grace);
  }

  Map<Target.Id, Sample> sample(List<Target> targets) {
    if (targets.stream().anyMatch(target -> target.feed().mode() != Mode.STREAM)) {
      log = (log == null ? new ControlLog(clients) : log).refresh();
    }
    Map<Target.Id, Sample> samples = new HashMap<>();
    targets.forEach(target -> sample(target).ifPresent(sample -> samples.put(target.id(), sample)));
    return samples;
  }

  private Optional<Sample> sample(Target target) {
    Feed feed = target.feed();
    if (feed.mode() == Mode.STREAM) {
      long now = System.currentTimeMillis();
      try {
        return TopicRange.ifServed(clients, admin, feed.topic())
            .filter(range -> range.id().equals(feed.topicId()))
            .map(range -> Sample.of(range, now));
      } catch (TableProblem toldByDiscovery) {
        return Optional.empty();
      }
    }
    ControlLog control = requireNonNull(log);
    return control
        .table(target.table())
        .filter(
            state -> state.feed() != null && state.feed().generation().equals(feed.generation()))
        .map(state -> Sample.of(control, state));
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(log, () -> admin.close(Duration.ZERO));
  }
}
