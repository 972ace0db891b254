package io.lakehop.stack;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Client;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("servers")
class MetastoreTest {
  @Test
  void keepsItsPortAndFiltersItsPartitionsAfterARestart(@TempDir Path parent) throws Exception {
    Path dir = parent.toRealPath().resolve("spaces, and a comma");
    String uri;
    try (Metastore metastore = Metastore.start(dir);
        TSocket socket = connect(metastore)) {
      uri = metastore.uri();
      Client client = new Client(new TBinaryProtocol(socket));
      client.create_table(visits());
      client.append_partition("default", "visits", List.of("東京", "9", "2024-02-29"));
      client.append_partition("default", "visits", List.of("Oslo", "10", "2024-03-01"));
    }

    try (Metastore metastore = Metastore.start(dir);
        TSocket socket = connect(metastore)) {
      assertThat(metastore.uri()).isEqualTo(uri);
      Client client = new Client(new TBinaryProtocol(socket));
      for (String filter : List.of("city = \"東京\"", "gate < 10", "day < 2024-03-01")) {
        List<Partition> found =
            client.get_partitions_by_filter("default", "visits", filter, (short) -1);
        assertThat(found)
            .as(filter)
            .extracting(partition -> partition.getSd().getLocation())
            .containsExactly("file:" + dir + "/warehouse/visits/city=東京/gate=9/day=2024-02-29");
      }
    }
  }

  private static TSocket connect(Metastore metastore) throws TException {
    URI uri = URI.create(metastore.uri());
    TSocket socket = new TSocket(uri.getHost(), uri.getPort());
    socket.open();
    return socket;
  }

  private static Table visits() {
    StorageDescriptor storage = new StorageDescriptor();
    storage.setCols(List.of(new FieldSchema("id", "bigint", null)));
    storage.setSerdeInfo(new SerDeInfo("visits", null, Map.of()));
    Table table = new Table();
    table.setDbName("default");
    table.setTableName("visits");
    table.setTableType("MANAGED_TABLE");
    table.setSd(storage);
    table.setPartitionKeys(
        List.of(
            new FieldSchema("city", "string", null),
            new FieldSchema("gate", "int", null),
            new FieldSchema("day", "date", null)));
    return table;
  }
}
