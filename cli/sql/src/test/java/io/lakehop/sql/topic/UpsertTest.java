package io.lakehop.sql.topic;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.util.List;
import org.junit.jupiter.api.Test;

class UpsertTest {
  private static String spelling(String name, ValueType.Kind kind, String mysqlType) {
    Column key = new Column(1, name, ValueType.of(kind), mysqlType, null, List.of());
    return Upsert.spellingOfKey(
        new TableSchema(new TableName("d", "t"), 1, List.of(key), List.of(name), 0));
  }

  @Test
  void aWiderIntegerOrTextKeepsAKeysSpelling() {
    assertThat(spelling("k", ValueType.Kind.INT, "int"))
        .isEqualTo(spelling("k", ValueType.Kind.LONG, "bigint"));
    assertThat(spelling("k", ValueType.Kind.STRING, "varchar(5)"))
        .isEqualTo(spelling("k", ValueType.Kind.STRING, "varchar(9)"));
  }

  @Test
  void anotherNameOrPrecisionOfTimeChangesIt() {
    assertThat(spelling("k", ValueType.Kind.TIMESTAMP, "datetime(3)"))
        .isNotEqualTo(spelling("k", ValueType.Kind.TIMESTAMP, "datetime(6)"))
        .isNotEqualTo(spelling("j", ValueType.Kind.TIMESTAMP, "datetime(3)"));
  }
}
