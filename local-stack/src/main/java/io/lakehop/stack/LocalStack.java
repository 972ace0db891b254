package io.lakehop.stack;

import io.lakehop.stack.MySqlServer.Flavor;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * MySQL and Kafka on loopback, started and stopped side by side.
 *
 * <p>The servers end when the stack is closed or this JVM is gone, and no sooner: Ctrl-C does not
 * reach them, so a shutdown hook can stop a pipeline cleanly first.
 */
public final class LocalStack implements AutoCloseable {
  private static final Executor OWN_THREAD = task -> new Thread(task, "local-kafka").start();

  private final MySqlServer mysql;
  private final KafkaBroker kafka;

  private LocalStack(MySqlServer mysql, KafkaBroker kafka) {
    this.mysql = mysql;
    this.kafka = kafka;
  }

  /** Starts both servers or neither. {@code progress} is called on the caller's thread. */
  public static LocalStack start(Path dir, Consumer<String> progress) {
    progress.accept("Starting Kafka");
    CompletableFuture<KafkaBroker> kafka =
        CompletableFuture.supplyAsync(() -> KafkaBroker.start(dir.resolve("kafka")), OWN_THREAD);
    MySqlServer mysql;
    try {
      mysql = MySqlServer.start(Flavor.ANY, dir.resolve("mysql"), progress);
    } catch (RuntimeException e) {
      kafka.thenAccept(KafkaBroker::close).exceptionally(alsoFailed -> null).join();
      throw e;
    }
    try {
      return new LocalStack(mysql, kafka.join());
    } catch (CompletionException e) {
      mysql.close();
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  public MySqlServer mysql() {
    return mysql;
  }

  public KafkaBroker kafka() {
    return kafka;
  }

  @Override
  public void close() {
    CompletableFuture<Void> kafkaStopped = CompletableFuture.runAsync(kafka::close, OWN_THREAD);
    try {
      mysql.close();
    } finally {
      kafkaStopped.join();
    }
  }
}
