package io.lakehop.sql.topic;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.model.config.Config;
import io.lakehop.model.schema.Mode;
import io.lakehop.sql.changelog.FlatSource;
import io.lakehop.sql.changelog.FlinkRows;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.iceberg.types.Types;
import org.apache.kafka.clients.consumer.OffsetResetStrategy;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads a topic's committed records with Flink's Kafka source: up to the last cut in batch mode,
 * and on and on in streaming mode.
 *
 * <p>Flink's {@code upsert-kafka} table wraps the same source, but does not run in batch mode, and
 * reads all of a topic with one schema.
 */
final class TopicSource implements FlatSource {
  private final Config config;
  private final TopicTable table;
  private final boolean isBounded;
  private List<Types.NestedField> columns;

  TopicSource(Config config, TopicTable table, List<Types.NestedField> columns, boolean isBounded) {
    this.config = config;
    this.table = table;
    this.columns = columns;
    this.isBounded = isBounded;
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return table.mode() == Mode.MIRROR && !isBounded
        ? ChangelogMode.all()
        : ChangelogMode.insertOnly();
  }

  @Override
  public boolean isBounded() {
    return isBounded;
  }

  @Override
  public DataStream<RowData> produceDataStream(
      ProviderContext provider, StreamExecutionEnvironment job) {
    KafkaClients clients = new KafkaClients(config);
    TopicRange range = table.range(clients);
    Properties settings = new Properties();
    clients.consumerSettings().forEach((key, value) -> settings.setProperty(key, value.toString()));
    settings.setProperty("commit.offsets.on.checkpoint", "false");
    settings.setProperty("register.consumer.metrics", "false");
    settings.setProperty("partition.discovery.interval.ms", "10000");
    boolean isMirror = table.mode() == Mode.MIRROR;
    // Records that go before they are read, as those of an earlier key do, must fail the job.
    KafkaSourceBuilder<RowData> source =
        KafkaSource.<RowData>builder()
            .setTopics(table.topic())
            .setProperties(settings)
            .setStartingOffsets(
                OffsetsInitializer.offsets(byPartition(range.oldest()), OffsetResetStrategy.NONE))
            .setDeserializer(
                isMirror
                    ? new UpsertDeserializer(config, table, columns)
                    : new AppendDeserializer(config, table, columns));
    if (isBounded) {
      source.setBounded(OffsetsInitializer.offsets(byPartition(range.ends())));
    }
    DataStream<RowData> records =
        job.fromSource(source.build(), WatermarkStrategy.noWatermarks(), "Topic " + table.topic())
            .setParallelism(job.getParallelism());
    return isMirror
        ? records
            .keyBy(Upsert::keyOf, BasicTypeInfo.STRING_TYPE_INFO)
            .process(new LatestRows(columns, isBounded), FlinkRows.typeInfo(columns))
            .name("Latest rows of " + table.name())
            .setParallelism(job.getParallelism())
        : records;
  }

  private Map<TopicPartition, Long> byPartition(List<Long> offsets) {
    return KafkaClients.partitionsOf(table.topic(), offsets.size()).stream()
        .collect(Collectors.toMap(each -> each, each -> offsets.get(each.partition())));
  }

  @Override
  public void applyProjection(int[][] paths, DataType produced) {
    columns = Stream.of(paths).map(path -> columns.get(path[0])).toList();
  }

  @Override
  public DynamicTableSource copy() {
    return new TopicSource(config, table, columns, isBounded);
  }

  @Override
  public String asSummaryString() {
    return "topic " + table.topic();
  }
}
