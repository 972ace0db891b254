package io.lakehop.hive.files;

import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.iceberg.parquet.Utf8Text;
import io.lakehop.iceberg.table.TableLayout;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneRules;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Fills in the ledger's level columns of a row. A timestamptz is converted to the table's zone
 * first, and a timestamp without zone is taken as it is. Not thread-safe.
 */
public final class Partitioner {
  private static final int MOST_REMEMBERED = 10_000;
  private static final long MICROS = 1_000_000;
  private static final long HOUR = 3_600;

  private final HiveLayout layout;
  private final ZoneRules rules;
  private final int[] positions;
  private final List<Function<Object, String>> transforms;

  public Partitioner(Schema ledger, HiveLayout layout) {
    this.layout = layout;
    this.rules = layout.zone().getRules();
    this.positions =
        IntStream.range(0, layout.levels().size())
            .map(level -> TableLayout.positionOf(ledger, HiveLayout.levelField(level)))
            .toArray();
    this.transforms = layout.levels().stream().map(this::transformOf).toList();
  }

  public void fill(StructLike row) {
    for (int level = 0; level < positions.length; level++) {
      Object value = row.get(layout.levels().get(level).source().position(), Object.class);
      row.set(
          positions[level],
          value == null ? HiveNames.NULL : transforms.get(level).apply(Utf8Text.decoded(value)));
    }
  }

  /** The epoch millisecond that a value of a date or time column stands for in the table's zone. */
  public long epochMillis(HiveColumn column, long value) {
    return isInstant(column.type())
        ? Math.floorDiv(value, 1000)
        : LocalDateTime.ofEpochSecond(localSecond(column.type(), value), 0, ZoneOffset.UTC)
            .atZone(layout.zone())
            .toInstant()
            .toEpochMilli();
  }

  private Function<Object, String> transformOf(HiveLayout.Level level) {
    Type type = level.source().type();
    Optional<ChronoUnit> span = level.span();
    if (span.isPresent()) {
      long step = span.get() == ChronoUnit.HOURS ? HOUR : 24 * HOUR;
      Function<Long, String> spelling =
          remembered(
              steps -> {
                LocalDateTime time = LocalDateTime.ofEpochSecond(steps * step, 0, ZoneOffset.UTC);
                return level.withinDay()
                    ? TimeValues.hour(time)
                    : TimeValues.format(time, span.get());
              });
      return value ->
          spelling.apply(Math.floorDiv(localSecond(type, ((Number) value).longValue()), step));
    }
    Function<Object, ?> transform =
        switch (level.field().transform()) {
          case BUCKET -> Transforms.bucket(level.field().size()).bind(type);
          case TRUNCATE -> Transforms.truncate(level.field().size()).bind(type);
          default -> Function.identity();
        };
    Function<String, String> fit = remembered(text -> HiveNames.partitionValue(level.name(), text));
    return transform.andThen(
        part ->
            fit.apply(
                part instanceof BigDecimal decimal ? decimal.toPlainString() : part.toString()));
  }

  private long localSecond(Type type, long value) {
    if (type.typeId() == Type.TypeID.DATE) {
      return value * 24 * HOUR;
    }
    long second = Math.floorDiv(value, MICROS);
    return isInstant(type)
        ? second + rules.getOffset(Instant.ofEpochSecond(second)).getTotalSeconds()
        : second;
  }

  private static boolean isInstant(Type type) {
    return type instanceof Types.TimestampType timestamp && timestamp.shouldAdjustToUTC();
  }

  private static <T> Function<T, String> remembered(Function<T, String> spelling) {
    Map<T, String> known = new HashMap<>();
    return value -> {
      if (known.size() == MOST_REMEMBERED) {
        known.clear();
      }
      return known.computeIfAbsent(value, spelling);
    };
  }
}
