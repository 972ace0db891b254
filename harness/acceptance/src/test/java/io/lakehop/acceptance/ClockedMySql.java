package io.lakehop.acceptance;

import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import java.time.Instant;

/**
 * A MariaDB of a test's own, whose clock the test sets. {@code SET timestamp} gives a writer's
 * transactions their commit time, and {@code init_connect} stops the clock of each later session of
 * hop 1.
 */
final class ClockedMySql implements AutoCloseable {
  final Database database;
  private final MySqlServer server;

  ClockedMySql(String name) {
    this.server = Servers.start(Flavor.MARIADB, name + "-mysql", "--performance-schema=OFF");
    this.database = new Database(server);
  }

  void runAt(Instant time, String script) {
    database.run("SET timestamp = " + time.getEpochSecond() + "; " + script);
  }

  /** Runs hop 1 until it has caught up, while MySQL's clock shows this time. */
  void captureAt(Instant time, Mirror mirror) {
    database.run("SET GLOBAL init_connect = 'SET timestamp = " + time.getEpochSecond() + "'");
    InProcess.catchUp(mirror);
  }

  @Override
  public void close() {
    server.close();
  }
}
