package io.lakehop.stack;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.runAsync;
import static java.util.concurrent.CompletableFuture.supplyAsync;

import io.lakehop.stack.MySqlServer.Flavor;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * MySQL, Kafka and optionally a Hive metastore on loopback, started and stopped in parallel.
 *
 * <p>The servers end when the stack is closed or this JVM is gone, and no sooner: Ctrl-C does not
 * reach them, so a pipeline can be stopped cleanly first.
 */
public record LocalStack(MySqlServer mysql, KafkaBroker kafka, Optional<Metastore> metastore)
    implements AutoCloseable {
  /** As on a stock broker, so that users' own SQL can write to new topics. */
  private static final String STOCK_TOPICS = "auto.create.topics.enable=true";

  private static final Executor OWN_THREAD = task -> new Thread(task, "local-stack").start();

  /** Starts all the servers or none. {@code progress} is called on the caller's thread. */
  public static LocalStack start(Path dir, boolean withMetastore, Consumer<String> progress) {
    CompletableFuture<Optional<Metastore>> metastore = completedFuture(Optional.empty());
    if (withMetastore) {
      progress.accept("Starting the Hive metastore");
      metastore =
          supplyAsync(() -> Optional.of(Metastore.start(dir.resolve("metastore"))), OWN_THREAD);
    }
    progress.accept("Starting Kafka");
    CompletableFuture<KafkaBroker> kafka =
        supplyAsync(
            () -> KafkaBroker.startWith(dir.resolve("kafka"), STOCK_TOPICS, List.of()), OWN_THREAD);
    MySqlServer mysql = null;
    try {
      mysql = MySqlServer.start(Flavor.ANY, dir.resolve("mysql"), progress);
      return new LocalStack(mysql, kafka.join(), metastore.join());
    } catch (RuntimeException e) {
      CompletableFuture.allOf(
              kafka.thenAccept(KafkaBroker::close),
              metastore.thenAccept(started -> started.ifPresent(Metastore::close)))
          .exceptionally(alsoFailed -> null)
          .join();
      if (mysql != null) {
        mysql.close();
      }
      throw e instanceof CompletionException && e.getCause() instanceof RuntimeException cause
          ? cause
          : e;
    }
  }

  @Override
  public void close() {
    CompletableFuture<Void> othersStopped =
        CompletableFuture.allOf(
            runAsync(kafka::close, OWN_THREAD),
            runAsync(() -> metastore.ifPresent(Metastore::close), OWN_THREAD));
    try {
      mysql.close();
    } finally {
      othersStopped.join();
    }
  }
}
