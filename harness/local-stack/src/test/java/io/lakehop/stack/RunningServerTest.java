package io.lakehop.stack;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("servers")
class RunningServerTest {
  @Test
  void triesAnotherPortAfterLosingTheRaceForOne(@TempDir Path dir) throws Exception {
    try (ServerSocket rival = new ServerSocket();
        RunningServer<Outrun> server =
            RunningServer.start(
                "MySQL",
                dir,
                1,
                folder ->
                    new Outrun(
                        MySqlRecipe.prepare(Flavor.ANY, folder, step -> {}, List.of()), rival))) {
      assertThat(rival.isBound()).isTrue();
      assertThat(server.ports()).doesNotContain(rival.getLocalPort());
      assertThat(server.recipe().mysql().serves(server.ports())).isTrue();
    }
  }

  /** Lets a rival take the first port that is chosen, just before the server starts. */
  private record Outrun(MySqlRecipe mysql, ServerSocket rival) implements RunningServer.Recipe {
    @Override
    public Command command(List<Integer> ports, Path readyFile) throws IOException {
      if (!rival.isBound()) {
        rival.bind(new InetSocketAddress(Ports.LOOPBACK, ports.get(0)));
      }
      return mysql.command(ports, readyFile);
    }

    @Override
    public boolean serves(List<Integer> ports) {
      return mysql.serves(ports);
    }
  }
}
