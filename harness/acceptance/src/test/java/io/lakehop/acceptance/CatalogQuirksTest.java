package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.metastore.MetastoreClient;
import io.lakehop.iceberg.storage.S3Access;
import io.lakehop.iceberg.storage.S3BucketFileSystem;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.ProblemCode;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Odd behaviour of catalogs, object stores and other engines: refused deletes, lost answers and
 * untraceable rollbacks.
 */
class CatalogQuirksTest {
  private final Database mysql = Servers.mysql();

  @Test
  void deletesThatAreRefusedOrSkippedAreToldAndARaceOnS3IsTriedAgain() throws IOException {
    try (HttpRelay s3 = new HttpRelay(Servers.s3().endpoint());
        Mirror mirror =
            Mirror.of("undeleted", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
                .onS3()
                .replace(Servers.s3().endpoint(), s3.uri())
                .inCatalog(Map.of("type", "rest", "uri", Servers.restCatalog().uri()))
                .inLake("upkeep: {keep-history: 1ms, keep-snapshots: 1}")) {
      mirror.sync();
      s3.answer(
          request ->
              Optional.of(
                      new HttpRelay.Answer(
                          403,
                          "<Error><Code>AccessDenied</Code><Message>no deletes</Message></Error>"))
                  .filter(
                      any ->
                          request.getRequestMethod().equals("DELETE")
                              || "delete".equals(request.getRequestURI().getQuery())));
      assertThat(mirror.plan().tables().get(0).notes().toString())
          .contains("its storage refuses deletes");
      mysql.run("DELETE FROM undeleted.t");
      mirror.syncAllowingBlocks();
      assertThat(mirror.reports("t").get(0).problem())
          .matches(
              problem ->
                  problem.code() == ProblemCode.UPKEEP_FAILED
                      && problem.message().contains("no deletes"));

      s3.passAll();
      mirror.replace("type: 'rest'", "type: 'rest', s3.delete-enabled: false");
      mysql.run("INSERT INTO undeleted.t VALUES (2)");
      mirror.syncAllowingBlocks();
      assertThat(mirror.reports("t").get(0).problem().message())
          .contains("is still there after its deletion");

      AtomicBoolean hasRaced = new AtomicBoolean();
      s3.answer(
          request ->
              Optional.of(
                      new HttpRelay.Answer(
                          409, "<Error><Code>ConditionalRequestConflict</Code></Error>"))
                  .filter(
                      any ->
                          request.getRequestHeaders().containsKey("If-None-Match")
                              && !hasRaced.getAndSet(true)));
      Map<String, String> properties = new HashMap<>(Servers.s3().icebergProperties());
      properties.put("s3.endpoint", s3.uri());
      try (S3Access access = new S3Access(properties, new Configuration())) {
        Path folder = new Path("s3://lake/raced");
        assertThat(
                ((S3BucketFileSystem) folder.getFileSystem(access.hadoop()))
                    .refusesOverwrites(folder))
            .isTrue();
        assertThat(hasRaced).isTrue();
      }
    }
  }

  @Test
  void aHiveCatalogKeepsItsStorageHandlerAndSendsNoCommitTwice() throws IOException {
    try (TcpRelay relay = new TcpRelay(URI.create(Servers.metastore().uri()).getPort());
        Mirror mirror =
            Mirror.of("handled", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
        MetastoreClient metastore =
            new MetastoreClient(Servers.metastore().uri(), new Configuration(), "test")) {
      mirror
          .inHiveCatalog(relay.uri(), mirror.folder.resolve("warehouse").toString())
          .inLake("upkeep: false");
      try (Lake lake = Lakes.open(mirror.read())) {
        LakeTableId place = lake.place(Store.ICEBERG, "handled", "t");
        lake.build(place, new Schema(Types.NestedField.required(1, "id", Types.IntegerType.get())))
            .create();
        var theirs = metastore.table("handled", "t").orElseThrow();
        theirs.putToParameters(
            "storage_handler", "org.apache.iceberg.mr.hive.HiveIcebergStorageHandler");
        metastore.run(thrift -> thrift.alter_table("handled", "t", theirs));
        mirror.sync();
        assertThat(metastore.table("handled", "t").orElseThrow().getParameters())
            .containsKey("storage_handler");

        mysql.run("TRUNCATE handled.t");
        mirror.sync();
        assertThat(lake.find(place).orElseThrow().refs())
            .as("no tag that upkeep would have to end")
            .containsOnlyKeys("main");

        long before = relay.count("alter_table");
        relay.intercept("alter_table", true);
        lake.find(place).orElseThrow().updateProperties().set("lost", "answer").commit();
        assertThat(relay.count("alter_table") - before).isEqualTo(1);
      }
    }
  }

  @Test
  @Tag("full")
  void aRollbackThatCantBeRuledOutBlocksAStream() throws IOException {
    try (Mirror mirror =
            Mirror.ofStreams("untraced")
                .append(
                    "  untraced.s: {topic: untraced, format: csv, columns: {n: int}, targets: [iceberg], iceberg: {properties: {write.metadata.previous-versions-max: 1}}}");
        Topic topic = new Topic(mirror, "untraced").create(1).send(0, "1");
        Lake lake = Lakes.open(mirror.read())) {
      mirror.sync();
      Table table = lake.find(lake.place(Store.ICEBERG, "untraced", "s")).orElseThrow();
      long first = table.currentSnapshot().snapshotId();
      hideTraces(table);
      topic.send(0, "2");
      mirror.sync();

      table.refresh();
      long second = table.currentSnapshot().parentId();
      assertThat(second).isNotEqualTo(first);
      table.manageSnapshots().rollbackTo(second).commit();
      hideTraces(table);
      mirror.syncAllowingBlocks();
      assertThat(mirror.reports("s").get(0).problem().code())
          .isEqualTo(ProblemCode.MAY_LACK_RECORDS);
      mirror.start("replay", "--table", "untraced.s", "--from", "earliest").exits(0);
      mirror.sync();
      assertThat(mirror.spark("SELECT n FROM untraced.s ORDER BY n").lines())
          .containsExactly("1", "2");
    }
  }

  private static void hideTraces(Table table) {
    IntStream.range(0, 3).forEach(n -> table.newAppend().commit());
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
    IntStream.range(0, 2)
        .forEach(n -> table.updateProperties().set("n", UUID.randomUUID().toString()).commit());
  }
}
