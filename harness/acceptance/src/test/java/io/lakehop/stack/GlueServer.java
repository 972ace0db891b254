package io.lakehop.stack;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Moto's mock of AWS Glue on a free loopback port. It accepts any keys, and stores in memory. */
public final class GlueServer implements AutoCloseable {
  /** A script of our own, since Moto's command does not signal that it has bound its port. */
  private static final String SERVE =
      """
      import pathlib, sys
      from moto.moto_server.werkzeug_app import create_backend_app
      from werkzeug.serving import make_server
      server = make_server(sys.argv[1], int(sys.argv[2]), create_backend_app("glue"), threaded=True)
      pathlib.Path(sys.argv[3]).touch()
      server.serve_forever()
      """;

  private final RunningServer<?> server;

  private GlueServer(RunningServer<?> server) {
    this.server = server;
  }

  /** Starts it with its log in {@code dir}. */
  public static GlueServer start(Path dir, Consumer<String> progress) {
    return new GlueServer(RunningServer.start("Moto", dir, 1, folder -> recipe(progress)));
  }

  private static RunningServer.Recipe recipe(Consumer<String> progress) throws IOException {
    Command python = new CondaPrograms(progress).pythonWithMoto();
    return (ports, readyFile) ->
        python
            .withVariable("AWS_EC2_METADATA_DISABLED", "true")
            .with("-I", "-c", SERVE, Ports.LOOPBACK, ports.get(0).toString(), readyFile.toString());
  }

  public String endpoint() {
    return "http://" + Ports.LOOPBACK + ":" + server.ports().get(0);
  }

  @Override
  public void close() {
    server.kill();
  }
}
