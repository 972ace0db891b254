package io.lakehop.kafka.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.CutRequest;
import io.lakehop.model.state.DerivedState;
import io.lakehop.model.state.ForeignKeys;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.JobState;
import io.lakehop.model.state.LakeProgress;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.MergedTable;
import io.lakehop.model.state.OldestVersion;
import io.lakehop.model.state.Removal;
import io.lakehop.model.state.RenamedColumns;
import io.lakehop.model.state.ResumePoint;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.model.state.SchemaVersion;
import io.lakehop.model.state.Servers;
import io.lakehop.model.state.Shard;
import io.lakehop.model.state.StreamStart;
import io.lakehop.model.state.StreamTable;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableTraits;
import io.lakehop.model.state.TopicSurvey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the control topic's records as JSON. A key names the thing that a record describes, so
 * log compaction keeps the latest record of each, and every version of a schema.
 */
public final class ControlCodec {
  static final int FORMAT = 1;
  private static final String PROBLEM = "problem";
  private static final String CODE = "problemCode";
  private static final String ARGUMENTS = "problemArguments";

  private static final ObjectMapper JSON =
      new ObjectMapper()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.READ_UNKNOWN_ENUM_VALUES_USING_DEFAULT_VALUE)
          .setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL);
  private static final Map<Class<? extends ControlRecord>, String> KINDS =
      Map.ofEntries(
          Map.entry(SchemaVersion.class, "schema"),
          Map.entry(TableTraits.class, "traits"),
          Map.entry(ForeignKeys.class, "foreign-keys"),
          Map.entry(TableState.class, "table"),
          Map.entry(ResumePoint.class, "resume"),
          Map.entry(Mark.class, "mark"),
          Map.entry(CutRequest.class, "cut"),
          Map.entry(LakeProgress.class, "progress"),
          Map.entry(LakeState.class, "lake"),
          Map.entry(StreamStart.class, "stream"),
          Map.entry(StreamTable.class, "stream-table"),
          Map.entry(TopicSurvey.class, "survey"),
          Map.entry(ResyncRequest.class, "resync"),
          Map.entry(RenamedColumns.class, "renamed"),
          Map.entry(OldestVersion.class, "oldest"),
          Map.entry(Servers.class, "servers"),
          Map.entry(MergedTable.class, "merge"),
          Map.entry(Shard.class, "shard"),
          Map.entry(Removal.class, "removal"),
          Map.entry(Heartbeat.class, "heartbeat"),
          Map.entry(JobState.class, "job"),
          Map.entry(DerivedState.class, "derived"));

  private ControlCodec() {}

  public static ProducerRecord<byte[], byte[]> encode(String topic, ControlRecord record) {
    String kind = requireNonNull(KINDS.get(record.getClass()));
    ObjectNode key = JSON.createObjectNode().put("kind", kind);
    ObjectNode value = JSON.createObjectNode().put("format", FORMAT).put("kind", kind);
    try {
      if (record instanceof SchemaVersion announced) {
        TableSchema schema = announced.schema();
        key.putPOJO("table", schema.table()).put("version", schema.version());
        value.set("schema", JSON.readTree(AvroSchemas.toAvro(schema).toString()));
      } else {
        value.setAll(JSON.<ObjectNode>valueToTree(record));
        Problem problem = record.problem();
        if (problem != null) {
          value.put(CODE, problem.code().name()).putPOJO(ARGUMENTS, problem.arguments());
        }
        for (String subject :
            List.of(
                "table", "store", "history", "hop", "topic", "syntax", "into", "slot", "server")) {
          // A shard's topic may change, and is no part of what it is.
          if (value.has(subject) && !(record instanceof Shard && subject.equals("topic"))) {
            key.set(subject, value.get(subject));
          }
        }
      }
      return new ProducerRecord<>(
          topic, 0, JSON.writeValueAsBytes(key), JSON.writeValueAsBytes(value));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The tombstone that deletes a record, and all earlier ones of its key. */
  public static ProducerRecord<byte[], byte[]> deletion(String topic, ControlRecord record) {
    return new ProducerRecord<>(topic, 0, encode(topic, record).key(), null);
  }

  /**
   * Leaves out the tables' states that later ones replace, since decoding them is most of the cost
   * of reading the topic. The states at the last mark stay, and those at each deletion.
   */
  public static List<ConsumerRecord<byte[], byte[]>> withoutSuperseded(
      List<ConsumerRecord<byte[], byte[]>> records) {
    List<ConsumerRecord<byte[], byte[]>> kept = new ArrayList<>();
    Set<String> later = new HashSet<>();
    boolean hasPassedMark = false;
    for (int i = records.size() - 1; i >= 0; i--) {
      ConsumerRecord<byte[], byte[]> record = records.get(i);
      String key = record.key() == null ? "" : new String(record.key(), ISO_8859_1);
      boolean isMark = key.startsWith("{\"kind\":\"mark\"");
      if (record.value() == null || (isMark && !hasPassedMark)) {
        later.clear();
      }
      hasPassedMark |= isMark;
      if (record.value() == null || !key.startsWith("{\"kind\":\"table\"") || later.add(key)) {
        kept.add(record);
      }
    }
    Collections.reverse(kept);
    return kept;
  }

  /** The table whose {@link Removal} a tombstone ends, if it ends one. */
  public static Optional<TableName> endedRemoval(byte[] key) {
    try {
      JsonNode subject = JSON.readTree(key);
      return subject.path("kind").asText().equals(KINDS.get(Removal.class))
          ? Optional.of(JSON.treeToValue(subject.get("table"), TableName.class))
          : Optional.empty();
    } catch (IOException notOurs) {
      return Optional.empty();
    }
  }

  /** Rebuilds a {@link Problem}, whose code is stored beside its message for older readers. */
  private static JsonNode withWholeProblem(JsonNode value) {
    if (value instanceof ObjectNode record && record.hasNonNull(PROBLEM)) {
      ObjectNode problem =
          JSON.createObjectNode()
              .put("code", record.path(CODE).asText(ProblemCode.UNKNOWN.name()))
              .put("message", record.path(PROBLEM).asText());
      record.set(PROBLEM, problem.set("arguments", record.withObjectProperty(ARGUMENTS)));
    }
    return value;
  }

  /** Decodes a record. Empty for a kind that a later release added within this format. */
  public static Optional<ControlRecord> decode(String topic, byte[] bytes) {
    return decode(topic, bytes, null);
  }

  /** Decodes a record of a server's own topic, and gives its table's name that server. */
  public static Optional<ControlRecord> decode(
      String topic, byte[] bytes, @Nullable String server) {
    try {
      JsonNode value = JSON.readTree(bytes);
      int format = value.path("format").asInt();
      if (format > FORMAT) {
        throw LakehopException.setup(
            "Topic %s is in format %d, and this release reads format %d. Upgrade Lakehop."
                .formatted(topic, format, FORMAT));
      }
      if (format < 1) {
        throw new IOException("no format version");
      }
      String kind = value.path("kind").asText();
      if (server != null
          && value.get(kind.equals("schema") ? kind : "table") instanceof ObjectNode named) {
        named.put("server", server);
      }
      if (kind.equals("schema")) {
        return Optional.of(
            new SchemaVersion(
                AvroSchemas.fromAvro(new Schema.Parser().parse(value.path("schema").toString()))));
      }
      for (var known : KINDS.entrySet()) {
        if (known.getValue().equals(kind)) {
          return Optional.of(JSON.treeToValue(withWholeProblem(value), known.getKey()));
        }
      }
      return Optional.empty();
    } catch (IOException e) {
      throw LakehopException.setup(
          "Topic %s holds a record that Lakehop did not write. Give the pipeline another name."
              .formatted(topic),
          e);
    }
  }
}
