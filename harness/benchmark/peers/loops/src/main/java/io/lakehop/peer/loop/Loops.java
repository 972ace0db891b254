package io.lakehop.peer.loop;

import io.lakehop.peer.Task;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/**
 * Plain loops over the client libraries, for tables whose columns are known beforehand. They show
 * the machine's limit: none survives a crash, applies an update or follows a schema change.
 */
public final class Loops {
  private Loops() {}

  /** One thread's part of the work. */
  interface Share {
    void run(int thread) throws IOException, SQLException;
  }

  public static void main(String[] arguments)
      throws IOException, ExecutionException, InterruptedException {
    Task task = new Task();
    switch (task.get("work")) {
      case "snapshot" -> new ToKafka(task).snapshot();
      case "binlog" -> new ToKafka(task).binlog();
      default -> new ToIceberg(task).append();
    }
    System.exit(0);
  }

  static void sideBySide(int threads, Share share) throws ExecutionException, InterruptedException {
    List<Callable<Boolean>> shares =
        IntStream.range(0, threads)
            .<Callable<Boolean>>mapToObj(
                thread ->
                    () -> {
                      share.run(thread);
                      return true;
                    })
            .toList();
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      for (Future<Boolean> done : pool.invokeAll(shares)) {
        done.get();
      }
    } finally {
      pool.shutdown();
    }
  }
}
