package io.lakehop.stack;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Glue's API as moto serves it, on a free loopback port. It takes any keys, and keeps nothing. */
public final class GlueServer implements AutoCloseable {
  /** Moto's own command has no way to tell that it has bound its port. */
  private static final String SERVE =
      """
      import pathlib, sys
      from moto.moto_server.werkzeug_app import create_backend_app
      from werkzeug.serving import make_server
      server = make_server(sys.argv[1], int(sys.argv[2]), create_backend_app("glue"), threaded=True)
      pathlib.Path(sys.argv[3]).touch()
      server.serve_forever()
      """;

  private final RunningServer<Recipe> server;

  private GlueServer(RunningServer<Recipe> server) {
    this.server = server;
  }

  /** Starts it with its log in {@code dir}. */
  public static GlueServer start(Path dir, Consumer<String> progress) {
    return new GlueServer(
        RunningServer.start(
            "Moto",
            dir,
            folder -> new Recipe(CondaForge.of(Machine.current(), progress).pythonWithMoto())));
  }

  public String endpoint() {
    return "http://" + Ports.LOOPBACK + ":" + server.ports().get(0);
  }

  @Override
  public void close() {
    server.kill();
  }

  private record Recipe(Command python) implements RunningServer.Recipe {
    @Override
    public int portCount() {
      return 1;
    }

    @Override
    public Command command(List<Integer> ports, Path readyFile) {
      return python
          .withVariable("AWS_EC2_METADATA_DISABLED", "true")
          .with("-I", "-c", SERVE, Ports.LOOPBACK, ports.get(0).toString(), readyFile.toString());
    }
  }
}
