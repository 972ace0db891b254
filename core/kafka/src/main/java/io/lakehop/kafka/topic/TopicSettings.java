package io.lakehop.kafka.topic;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.KafkaConfig;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The settings for creating a kind of topic, and the checks for settings that lose records. */
public final class TopicSettings {
  static final String MAX_BYTES = "max.message.bytes";

  static final String POLICY = "cleanup.policy";

  /** These settings allow deleting a compacted topic's records, while none expire. */
  static final Map<String, String> REMOVABLE =
      Map.of(POLICY, "compact,delete", "retention.ms", "-1", "retention.bytes", "-1");

  static final String MAX_COMPACTION_LAG = "max.compaction.lag.ms";
  static final String MIN_COMPACTION_LAG = "min.compaction.lag.ms";
  static final String SEGMENT_TIME = "segment.ms";
  static final String MIN_IN_SYNC = "min.insync.replicas";
  private static final String UNCLEAN = "unclean.leader.election.enable";
  private static final long WEEK = Duration.ofDays(7).toMillis();
  private static final long LEAST_RETENTION = Duration.ofDays(1).toMillis();

  private static final long DAY = Duration.ofDays(1).toMillis();

  /** How long after the minimum compaction lag a deleted row must be gone. */
  private static final long COMPACTION_SLACK = Duration.ofDays(3).toMillis();

  private static final long LEAST_COMPACTION_LAG = Duration.ofMinutes(10).toMillis();

  /** Above this, a deleted row's key can outlast the lake's 30 days. */
  private static final long LONGEST_COMPACTION_LAG = Duration.ofDays(14).toMillis();

  /** The record size limits that managed Kafka services are known to have, largest first. */
  private static final List<String> LESSER_MAX_BYTES = List.of("20971520", "8388608", "2097152");

  /** The least record size for the control topic, where a wide table's schema is one record. */
  private static final int LEAST_CONTROL_BYTES = 1_000_000;

  private final KafkaConfig config;
  private final Mode mode;
  private final boolean control;

  private final int partitions;

  private TopicSettings(KafkaConfig config, Mode mode, boolean control, int partitions) {
    this.partitions = partitions;
    this.config = config;
    this.mode = mode;
    this.control = control;
  }

  public static TopicSettings control(KafkaConfig config) {
    return new TopicSettings(config, Mode.MIRROR, true, 1);
  }

  public static TopicSettings cuts(KafkaConfig config) {
    return new TopicSettings(config, Mode.CHANGELOG, true, 1);
  }

  public static TopicSettings table(KafkaConfig config, Mode mode) {
    return new TopicSettings(config, mode, false, config.partitions());
  }

  /** A shard's topic has one partition, since its merged table has those of all shards. */
  public static TopicSettings table(Config config, TableName table, Mode mode) {
    KafkaConfig kafka = config.requireKafka();
    return new TopicSettings(
        kafka, mode, false, config.mergeOf(table).isPresent() ? 1 : kafka.partitions());
  }

  public int partitions() {
    return partitions;
  }

  public int replicas(int brokers) {
    return Objects.requireNonNullElse(config.replicationFactor(), Math.min(3, brokers));
  }

  /** The settings for a new topic. They keep tombstones and history for a week without hop 2. */
  public SortedMap<String, String> wanted(int brokers) {
    SortedMap<String, String> all = new TreeMap<>();
    all.put(POLICY, policy());
    all.put(UNCLEAN, "false");
    all.put(MAX_BYTES, Integer.toString(KafkaClients.MAX_RECORD_BYTES));
    all.put(retentionKey(), Long.toString(WEEK));
    if (replicas(brokers) == 3) {
      all.put(MIN_IN_SYNC, "2");
    }
    Map<String, String> own = config.topicProperties().reveal();
    if (control) {
      all.putAll(
          mode == Mode.MIRROR
              ? Map.of(SEGMENT_TIME, "600000", "min.cleanable.dirty.ratio", "0.1")
              : Map.of(SEGMENT_TIME, Long.toString(DAY), "retention.bytes", "-1"));
      if (number(own.getOrDefault(MAX_BYTES, "")).orElse(0) >= LEAST_CONTROL_BYTES) {
        all.put(MAX_BYTES, own.get(MAX_BYTES));
      } else if (own.containsKey(MAX_BYTES)) {
        all.put(MAX_BYTES, Integer.toString(LEAST_CONTROL_BYTES));
      }
      return all;
    }
    if (mode == Mode.MIRROR) {
      long least =
          number(own.getOrDefault(MIN_COMPACTION_LAG, ""))
              .orElse(
                  Math.min(WEEK, number(own.getOrDefault(MAX_COMPACTION_LAG, "")).orElse(WEEK)));
      all.put(MIN_COMPACTION_LAG, Long.toString(least));
      all.put(MAX_COMPACTION_LAG, maxCompactionLag(least));
      all.put(SEGMENT_TIME, Long.toString(DAY));
    } else {
      all.put("retention.bytes", "-1");
    }
    all.putAll(own);
    return all;
  }

  private static String maxCompactionLag(long least) {
    return Long.toString(Math.max(least, WEEK) + COMPACTION_SLACK);
  }

  /** The time after which a segment of a mirror's topic should be rolled. */
  public Duration segmentTime() {
    return Duration.ofMillis(
        Math.min(DAY, number(wanted(1).getOrDefault(SEGMENT_TIME, "")).orElse(DAY)));
  }

  /** The settings that make Kafka compact a mirror's topic in time, if it has no limit yet. */
  Map<String, String> compactionBound(UnaryOperator<String> settings) {
    if (!settings.apply(MAX_COMPACTION_LAG).equals(Long.toString(Long.MAX_VALUE))) {
      return Map.of();
    }
    Map<String, String> own = config.topicProperties().reveal();
    return Map.of(
        MAX_COMPACTION_LAG,
        own.getOrDefault(
            MAX_COMPACTION_LAG,
            maxCompactionLag(number(settings.apply(MIN_COMPACTION_LAG)).orElse(0))),
        SEGMENT_TIME,
        own.getOrDefault(SEGMENT_TIME, Long.toString(DAY)));
  }

  /** Whether a topic must not be created without this setting. The user's own are required. */
  boolean insistsOn(String key) {
    return key.equals(POLICY) || (!control && config.topicProperties().reveal().containsKey(key));
  }

  /** The values to ask for in turn, where a service limits a setting. */
  static List<String> offers(String key, String wanted) {
    return Stream.concat(
            Stream.of(wanted),
            key.equals(MAX_BYTES)
                ? LESSER_MAX_BYTES.stream()
                    .filter(less -> Long.parseLong(less) < number(wanted).orElse(0))
                : Stream.empty())
        .toList();
  }

  static boolean dependsOnMode(String key) {
    return key.equals(POLICY) || key.contains("retention.") || key.contains("compaction.lag.");
  }

  String policy() {
    return mode == Mode.MIRROR ? "compact" : "delete";
  }

  private String retentionKey() {
    return mode == Mode.MIRROR ? "delete.retention.ms" : "retention.ms";
  }

  /** Each setting that would lose records, with its value, the reason and the value to set. */
  List<String> faults(UnaryOperator<String> settings) {
    List<String> faults = new ArrayList<>();
    String policy = settings.apply(POLICY).strip();
    // A crash while records were being deleted can leave a topic with these settings.
    boolean keepsAll =
        mode == Mode.MIRROR
            && REMOVABLE.entrySet().stream()
                .allMatch(setting -> settings.apply(setting.getKey()).equals(setting.getValue()));
    if (!policy.equals(policy()) && !keepsAll) {
      faults.add(
          fault(POLICY, policy, "Kafka would delete records that are still needed", policy()));
    }
    if (settings.apply(UNCLEAN).strip().equalsIgnoreCase("true")) {
      faults.add(fault(UNCLEAN, "true", "a failover could drop committed records", "false"));
    }
    long retention = number(settings.apply(retentionKey())).orElse(WEEK);
    if (retention >= 0 && retention < LEAST_RETENTION) {
      String lost = mode == Mode.MIRROR ? "deletes" : "changes";
      faults.add(
          fault(
              retentionKey(),
              retention,
              "a reader that is less than a day behind could miss " + lost,
              "%d, a week, or at least to %d,".formatted(WEEK, LEAST_RETENTION)));
    }
    long bytes = number(settings.apply("retention.bytes")).orElse(-1);
    if (mode != Mode.MIRROR && bytes >= 0) {
      faults.add(fault("retention.bytes", bytes, "a burst could push out unread changes", -1));
    }
    long batch =
        number(config.properties().reveal().getOrDefault("batch.size", ""))
            .orElse(KafkaClients.BATCH_BYTES);
    long least = control ? Math.max(batch, LEAST_CONTROL_BYTES) : batch;
    long largest = number(settings.apply(MAX_BYTES)).orElse(least);
    if (largest < least) {
      faults.add(
          fault(
              MAX_BYTES,
              largest,
              "Kafka would refuse " + (control ? "a wide table's schema" : "a full batch of rows"),
              "at least " + least));
    }
    return faults;
  }

  /** Warnings about settings that are allowed, but less safe than Lakehop's own. */
  List<String> risks(UnaryOperator<String> settings, int replicas, int brokers) {
    List<String> risks = new ArrayList<>();
    long retention = number(settings.apply(retentionKey())).orElse(WEEK);
    if (retention >= 0 && retention < WEEK) {
      risks.add(
          "Its topic has %s=%d, so kafka-to-lake must never be more than %d hours behind."
              .formatted(retentionKey(), retention, Duration.ofMillis(retention).toHours()));
    }
    if (mode == Mode.MIRROR
        && !control
        && number(settings.apply(MAX_COMPACTION_LAG)).orElse(Long.MAX_VALUE)
            > LONGEST_COMPACTION_LAG) {
      risks.add(
          "Its topic may keep a deleted row for more than 30 days. It needs %s=%s, which cdc-to-kafka sets on a topic that has no limit, if it may."
              .formatted(MAX_COMPACTION_LAG, maxCompactionLag(WEEK)));
    }
    if (mode == Mode.MIRROR
        && !control
        && number(settings.apply(MIN_COMPACTION_LAG)).orElse(0) < LEAST_COMPACTION_LAG) {
      risks.add(
          "Kafka may compact its topic before kafka-to-lake has read it, so under writes it may get no tags, and its history may lack versions. It needs %s=%d."
              .formatted(MIN_COMPACTION_LAG, WEEK));
    }
    if (brokers > 1 && (replicas == 1 || settings.apply(MIN_IN_SYNC).equals("1"))) {
      risks.add(
          "Its topic can commit a record that only one broker has. Give it 3 replicas and min.insync.replicas=2.");
    }
    return risks;
  }

  private static String fault(String key, Object value, String consequence, Object fix) {
    return "%s=%s, so %s. Set it to %s".formatted(key, value, consequence, fix);
  }

  /** Empty for a value that is not a number, which Kafka itself refuses. */
  private static OptionalLong number(String text) {
    return text.strip().matches("-?\\d{1,18}")
        ? OptionalLong.of(Long.parseLong(text.strip()))
        : OptionalLong.empty();
  }
}
