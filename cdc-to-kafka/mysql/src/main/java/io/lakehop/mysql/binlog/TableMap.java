package io.lakehop.mysql.binlog;

import io.lakehop.model.schema.TableName;
import java.util.ArrayList;
import java.util.List;

/** Names the table of the row events that follow, and how its columns are stored. */
public record TableMap(TableName table, List<ColumnLayout> columns) {

  static TableMap read(ByteReader event) {
    String database = event.text(event.smallNumber(1));
    String table = event.skip(1).text(event.smallNumber(1));
    byte[] types = event.skip(1).take(event.packedNumber());
    event.packedNumber();
    List<ColumnLayout> columns = new ArrayList<>();
    for (byte type : types) {
      columns.add(ColumnLayout.read(type & 0xFF, event));
    }
    return new TableMap(new TableName(database, table), List.copyOf(columns));
  }
}
