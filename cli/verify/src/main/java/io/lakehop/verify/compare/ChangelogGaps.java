package io.lakehop.verify.compare;

import io.lakehop.hive.publish.HiveView;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.AddedColumns;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.position.Operation;
import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.DateTimeUtil;

/** Finds a changelog's gap rows, which mark where changes are missing. */
final class ChangelogGaps {
  private static final String GAP = Operation.GAP.code();
  private static final List<String> COLUMNS =
      List.of(AddedColumns.OPERATION, AddedColumns.POSITION, AddedColumns.TIME);

  private ChangelogGaps() {}

  /** The gaps that a query engine sees, oldest first. */
  static List<VerifyReport.Gap> in(Lake lake, Destination changelog) throws IOException {
    List<VerifyReport.Gap> gaps = new ArrayList<>();
    if (changelog.place().isHive()) {
      HiveView view = HiveView.of(lake, changelog);
      List<Integer> at =
          COLUMNS.stream().map(name -> TableLayout.positionOf(view.schema(), name)).toList();
      view.scan(
          Set.copyOf(at),
          row -> {
            if (GAP.equals(String.valueOf(row.get(at.get(0), Object.class)))) {
              OffsetDateTime time =
                  DateTimeUtil.timestamptzFromMicros(row.get(at.get(2), Long.class));
              gaps.add(gap(row.get(at.get(1), Object.class), time));
            }
          });
    } else {
      try (CloseableIterable<Record> rows =
          IcebergGenerics.read(lake.load(changelog.place()))
              .select(COLUMNS)
              .where(Expressions.equal(AddedColumns.OPERATION, GAP))
              .build()) {
        for (Record row : rows) {
          OffsetDateTime time = (OffsetDateTime) row.getField(AddedColumns.TIME);
          gaps.add(gap(row.getField(AddedColumns.POSITION), time));
        }
      }
    }
    gaps.sort(Comparator.comparing(gap -> Instant.parse(gap.time())));
    return gaps;
  }

  private static VerifyReport.Gap gap(Object position, OffsetDateTime time) {
    return new VerifyReport.Gap(position.toString(), time.toInstant().toString());
  }
}
