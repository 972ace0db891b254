package io.lakehop.lake.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lakehop.model.config.RegistryConfig;
import io.lakehop.model.config.StreamFormat;
import java.util.Arrays;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells the envelopes of CDC tools from ordinary events. An envelope nests its row in one field, so
 * its own fields, such as {@code id} and {@code type}, would be mistaken for the row's. Ordinary
 * events use those names too, so only certain combinations of signs count.
 */
public final class FormatSigns {
  private static final int IS_DDL = 1;
  private static final int SQL = 1 << 1;
  private static final int DATABASE = 1 << 2;
  private static final int PAYLOAD = 1 << 3;
  private static final Pattern MAXWELL_ROW =
      Pattern.compile("insert|update|delete|bootstrap-(start|insert|complete)");
  private static final Pattern MAXWELL_DDL =
      Pattern.compile("(table|database)-(create|alter|drop)");
  private static final Set<String> CANAL_ROWS = Set.of("INSERT", "UPDATE", "DELETE");
  private static final Set<String> DEBEZIUM_OPS = Set.of("c", "r", "u", "d", "t", "m");

  private FormatSigns() {}

  /** A kind of envelope. All names are in lower case. */
  public enum Envelope {
    CANAL(
        StreamFormat.CANAL_JSON,
        "Canal's envelope (canal-json)",
        "data",
        "id database table type isddl pknames es ts sql sqltype mysqltype old gtid _tidb"),
    MAXWELL(
        StreamFormat.MAXWELL_JSON,
        "Maxwell's envelope (maxwell-json)",
        "data",
        "database table type ts xid xoffset commit position gtid server_id thread_id schema_id primary_key primary_key_columns query old sql def"),
    DEBEZIUM(
        StreamFormat.DEBEZIUM_JSON,
        "Debezium's envelope (debezium-json)",
        "after before",
        "source op ts_ms ts_us ts_ns transaction ddl databasename tablechanges"),
    CONNECT(
        StreamFormat.CONNECT_JSON,
        "Kafka Connect's envelope (debezium-json if it holds Debezium's changes, and else connect-json)",
        "payload",
        "schema");

    public final StreamFormat format;
    final String description;
    private final String carriers;
    private final String others;

    /** {@code carriers} are the fields that hold the row. */
    Envelope(StreamFormat format, String description, String carriers, String others) {
      this.format = format;
      this.description = description;
      this.carriers = carriers;
      this.others = others;
    }

    /** Whether columns of these lower-case fields keep the envelope itself. */
    boolean isDescribedBy(Set<String> fields) {
      return !Collections.disjoint(fields, Arrays.asList(carriers.split(" ")))
          && Arrays.asList((carriers + " " + others).split(" ")).containsAll(fields);
    }
  }

  /** The sign that a field's name gives whatever its value, for {@link #mayBeFlat}. */
  public static int signOf(String name) {
    return switch (name) {
      case "isDdl" -> IS_DDL;
      case "sql" -> SQL;
      case "database" -> DATABASE;
      case "payload" -> PAYLOAD;
      default -> 0;
    };
  }

  /** Whether an object with no nested values may still be an envelope, as one for DDL is. */
  public static boolean mayBeFlat(int signs, int fields) {
    return (signs & IS_DDL) != 0
        || (signs & (SQL | DATABASE)) == (SQL | DATABASE)
        || (fields == 2 && (signs & PAYLOAD) != 0);
  }

  static boolean isConnect(Struct record) {
    int schema = record.size() == 2 ? record.indexOf("schema") : -1;
    return schema >= 0
        && record.has("payload")
        && (record.raw(schema) == null || record.raw(schema) instanceof Struct);
  }

  /** The envelope that a record surely is. */
  public static Optional<Envelope> of(Struct record) throws BadRecord {
    String type = record.text("type");
    boolean namesTable = record.has("database") && record.has("table");
    if ((namesTable && record.has("isDdl"))
        || (CANAL_ROWS.contains(type)
            && record.get("data") instanceof Items
            && (namesTable || record.size() == 2))) {
      return Optional.of(Envelope.CANAL);
    }
    if ((record.struct("data") != null
            && (namesTable || record.size() == 2)
            && MAXWELL_ROW.matcher(type).matches())
        || (record.has("database") && record.has("sql") && MAXWELL_DDL.matcher(type).matches())) {
      return Optional.of(Envelope.MAXWELL);
    }
    boolean hasSource = record.struct("source") != null;
    if ((DEBEZIUM_OPS.contains(record.text("op"))
            && (record.struct("before") != null
                || record.struct("after") != null
                || (hasSource && record.has("ts_ms"))))
        || (hasSource && record.get("tableChanges") instanceof Items)) {
      return Optional.of(Envelope.DEBEZIUM);
    }
    return isConnect(record) ? Optional.of(Envelope.CONNECT) : Optional.empty();
  }

  /**
   * The problem of a record that is not in a CDC format, with the format that it seems to be in.
   */
  static BadRecord notIn(StreamFormat wanted, String why, @Nullable Object record)
      throws BadRecord {
    Optional<Envelope> other =
        record instanceof Struct fields
            ? of(fields).filter(found -> found.format != wanted)
            : Optional.empty();
    return new BadRecord(other.map(found -> "it is in " + found.description).orElse(why));
  }

  /**
   * The format of a record that is no tombstone. Without a registry, all Avro is {@code avro}.
   *
   * @throws TableProblem if the registry does not answer
   */
  public static Optional<StreamFormat> recognize(
      TopicRecord record, @Nullable RegistryConfig registry) {
    byte[] value = requireNonNull(record.value());
    try {
      Object first = new Json().readAll(value).get(0);
      if (first instanceof Struct fields) {
        Struct inner = isConnect(fields) ? fields.struct("payload") : null;
        Optional<Envelope> within = inner == null ? Optional.empty() : of(inner);
        return Optional.of(
            (within.isPresent() ? within : of(fields))
                .map(found -> found.format)
                .orElse(StreamFormat.JSON));
      }
      if (first instanceof Items) {
        return Optional.of(StreamFormat.JSON);
      }
    } catch (BadRecord noJson) {
      return recognizeOther(record, registry);
    }
    return recognizeOther(record, registry);
  }

  private static Optional<StreamFormat> recognizeOther(
      TopicRecord record, @Nullable RegistryConfig registry) {
    byte[] value = requireNonNull(record.value());
    if ((value.length > 0 && value[0] == 0)
        || (record.envelope() != null
            && record.envelope().headers().containsKey("__value_schema_id"))) {
      try {
        return Optional.of(
            registry != null
                    && new AvroPayloads(new SchemaRegistry(registry)).value(record)
                        instanceof Struct fields
                    && of(fields).equals(Optional.of(Envelope.DEBEZIUM))
                ? StreamFormat.DEBEZIUM_AVRO
                : StreamFormat.AVRO);
      } catch (BadRecord noAvro) {
        return Optional.empty();
      }
    }
    String text = Utf8.isValid(value, 0, value.length) ? new String(value, UTF_8) : "";
    return text.contains("\t")
        ? Optional.of(StreamFormat.TSV)
        : text.contains(",") && !text.startsWith("{")
            ? Optional.of(StreamFormat.CSV)
            : Optional.empty();
  }
}
