package io.lakehop.sql.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class ChangeNettingTest {
  private static final Schema COLUMNS =
      new Schema(
          Types.NestedField.required(1, "id", Types.StringType.get()),
          Types.NestedField.optional(2, "n", Types.IntegerType.get()));

  private static StructLike row(String id, int n) {
    return GenericRecord.create(COLUMNS).copy("id", id, "n", n);
  }

  @Test
  void aRowThatIsWrittenAgainAlikeIsNoChange() {
    List<String> seen = new ArrayList<>();
    ChangeNetting netting =
        new ChangeNetting(
            COLUMNS.columns(),
            row -> seen.add(row.getRowKind().shortString() + row.getString(0) + row.getInt(1)));

    netting.deleted(row("a", 1));
    netting.deleted(row("b", 2));
    netting.added(row("a", 1));
    netting.added(row("b", 3));
    netting.end();

    assertThat(seen).containsExactly("-Db2", "+Ib3");
  }
}
