package io.lakehop.stack;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.runAsync;
import static java.util.concurrent.CompletableFuture.supplyAsync;

import io.lakehop.stack.MySqlServer.Flavor;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * MySQL, Kafka and, if asked for, a Hive metastore on loopback, started and stopped side by side.
 *
 * <p>The servers end when the stack is closed or this JVM is gone, and no sooner: Ctrl-C does not
 * reach them, so a shutdown hook can stop a pipeline cleanly first.
 */
public final class LocalStack implements AutoCloseable {
  private static final Executor OWN_THREAD = task -> new Thread(task, "local-stack").start();

  private final MySqlServer mysql;
  private final KafkaBroker kafka;
  private final Optional<Metastore> metastore;

  private LocalStack(MySqlServer mysql, KafkaBroker kafka, Optional<Metastore> metastore) {
    this.mysql = mysql;
    this.kafka = kafka;
    this.metastore = metastore;
  }

  /** Starts MySQL and Kafka, or neither. {@code progress} is called on the caller's thread. */
  public static LocalStack start(Path dir, Consumer<String> progress) {
    return startBeside(completedFuture(Optional.empty()), dir, progress);
  }

  /** Starts all three servers or none. {@code progress} is called on the caller's thread. */
  public static LocalStack startWithMetastore(Path dir, Consumer<String> progress) {
    progress.accept("Starting the Hive metastore");
    return startBeside(
        supplyAsync(() -> Optional.of(Metastore.start(dir.resolve("metastore"))), OWN_THREAD),
        dir,
        progress);
  }

  private static LocalStack startBeside(
      CompletableFuture<Optional<Metastore>> metastore, Path dir, Consumer<String> progress) {
    progress.accept("Starting Kafka");
    CompletableFuture<KafkaBroker> kafka =
        supplyAsync(() -> KafkaBroker.start(dir.resolve("kafka")), OWN_THREAD);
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

  public MySqlServer mysql() {
    return mysql;
  }

  public KafkaBroker kafka() {
    return kafka;
  }

  public Optional<Metastore> metastore() {
    return metastore;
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
