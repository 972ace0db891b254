package io.lakehop.bench;

import io.lakehop.model.text.Output;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The machine, versions and options of a benchmark, as its report states them.
 *
 * @param mysql the server's version; null if none was used
 */
public record BenchMetadata(
    String id,
    String machine,
    String java,
    List<String> jvmOptions,
    boolean localServers,
    @Nullable String mysql,
    int parallelism,
    int rows,
    int shards,
    int shardServers,
    int statementRows,
    int transactionRows,
    int clicks,
    int rate,
    long warmUpSeconds,
    long lagSeconds,
    int runs,
    @Nullable Long generatedClicksPerSecond,
    @Nullable Long indexBytesPerRow,
    @Nullable Long parentDeletesPerSecond) {
  static BenchMetadata of(BenchEnvironment env, SourceData data) {
    BenchSizes sizes = env.sizes;
    long memory =
        ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class)
            .getTotalMemorySize();
    return new BenchMetadata(
        env.names.id(),
        "%s %s, %s, %s GiB"
            .formatted(
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                Output.count(Runtime.getRuntime().availableProcessors(), "core"),
                Math.round((double) memory / (1 << 30))),
        System.getProperty("java.version"),
        JvmOptions.tuning(),
        env.servers.areLocal(),
        env.mysql().map(session -> session.variable("version")).orElse(null),
        env.configs.flinkParallelism(),
        sizes.rows(),
        sizes.shards(),
        data.shards.servers(),
        sizes.statementRows(),
        sizes.transactionRows(),
        sizes.clicks(),
        sizes.rate(),
        sizes.warmUp().toSeconds(),
        sizes.duration().toSeconds(),
        sizes.runs(),
        data.clicksPerSecond(),
        data.indexBytesPerRow(),
        data.parentDeletes.measuredPerSecond());
  }
}
