package io.lakehop.lake.survey;

import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.BinlogEnvelopes;
import io.lakehop.lake.format.ChangeFormat;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.table.RecordScan;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.StreamFormat;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TopicSurvey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads a CDC topic on from where its last {@link TopicSurvey} ended, and notes each table that has
 * rows.
 */
final class TopicSurveyor {
  static final int MOST_TABLES = 2_000;

  private final TopicSurvey last;
  private final StreamFormat format;
  private final ChangeFormat reader;
  private final List<TopicSurvey.Sighting> tables;
  private final Set<Optional<TableName>> seen = new HashSet<>();
  private @Nullable String unreadable;
  private boolean isOfOneTable;

  TopicSurveyor(TopicSurvey last, ChangeFormat reader) {
    this.last = last;
    this.format = last.syntax();
    this.reader = reader;
    this.tables = new ArrayList<>(last.tables());
    this.unreadable = last.unreadable();
    tables.forEach(table -> seen.add(Optional.ofNullable(table.name())));
  }

  /** Reads up to the offsets, or until {@code hasTime} says no. */
  TopicSurvey read(RecordScan scan, List<Long> ends, BooleanSupplier hasTime) {
    StreamConfig topic =
        StreamConfig.of(
            new TableName("", ""),
            last.topic(),
            format,
            StreamConfig.Landing.CHANGELOG,
            List.of(),
            TableOptions.DEFAULTS);
    List<Long> reached =
        scan.read(
            topic,
            last.offsets(),
            ends,
            (partition, record) -> {
              see(partition, record);
              return !isOfOneTable && hasTime.getAsBoolean();
            });
    return new TopicSurvey(
        last.topic(),
        last.topicId(),
        format,
        reached,
        List.copyOf(tables),
        isOfOneTable,
        unreadable);
  }

  private void see(int partition, TopicRecord record) {
    TableName named =
        BinlogEnvelopes.areOf(format) ? BinlogEnvelopes.tableOf(record.value()) : null;
    if (record.value() == null || (named != null && seen.contains(Optional.of(named)))) {
      return;
    }
    try {
      reader.read(record).stream()
          .filter(change -> change.row() != null)
          .findFirst()
          .ifPresent(change -> add(change.table()));
    } catch (BadRecord bad) {
      if (named != null) {
        add(named);
      } else if (unreadable == null) {
        unreadable =
            "Offset %d of partition %d in topic %s can't be read: %s."
                .formatted(record.offset(), partition, last.topic(), bad.reason());
      }
    }
  }

  /** A record that can't be read may be any table's, so no later table begins after it. */
  private void add(@Nullable TableName name) {
    if (tables.size() <= MOST_TABLES && seen.add(Optional.ofNullable(name))) {
      isOfOneTable = tables.isEmpty() && format.isDebezium() && name != null && isNamedAfter(name);
      tables.add(
          new TopicSurvey.Sighting(
              name, unreadable == null && !isOfOneTable ? last.offsets() : List.of()));
    }
  }

  /** Debezium names a topic after its one table, unless a transform routes the records. */
  private boolean isNamedAfter(TableName table) {
    return last.topic()
        .endsWith("." + (table.database() + "." + table.table()).replaceAll("[^\\w.-]", "_"));
  }
}
