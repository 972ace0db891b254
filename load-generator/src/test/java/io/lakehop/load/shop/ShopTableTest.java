package io.lakehop.load.shop;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableName;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShopTableTest {
  @Test
  void theAnnouncedSchemaHasTheFieldsOfAnOrdersRecord() throws IOException {
    ShopTable orders = ShopShape.USUAL.orderTables().get(0);
    Order order = new ShopRows(1, ShopShape.USUAL).order(orders, 1, new ShopRows.References(9, 9));
    List<Column> columns = orders.schema(new TableName("shop", "orders")).columns();

    assertThat(new ObjectMapper().readTree(order.json(1)).fieldNames())
        .toIterable()
        .containsExactlyElementsOf(columns.stream().map(Column::name).toList());
    assertThat(columns)
        .map(column -> column.mysqlType() + " as " + column.type())
        .containsExactly(
            "bigint as long",
            "bigint as long",
            "bigint as long",
            "varchar(9) as string",
            "smallint as int",
            "decimal(10,2) as decimal(10,2)",
            "varchar(160) as string",
            "mediumtext as string",
            "datetime as timestamp",
            "timestamp(3) as timestamptz");
  }
}
