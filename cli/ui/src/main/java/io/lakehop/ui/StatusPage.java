package io.lakehop.ui;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.lakehop.kafka.status.Alert;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.text.Output;
import io.lakehop.model.text.ShellQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Serves the status page on loopback. It changes nothing, and has all its assets. */
public final class StatusPage implements AutoCloseable {
  /** The first that is tried. */
  public static final int USUAL_PORT = 8765;

  private static final int LOOKS_AT_THE_LAKE = 4;

  /** A page of another site that has made its own name lead here still sends that name. */
  private static final Pattern OWN_HOST =
      Pattern.compile("(?i)(127\\.0\\.0\\.1|localhost|\\[::1])(:\\d+)?");

  private static final Map<String, String> ASSETS =
      Map.of(
          "/index.html",
          "text/html",
          "/page.css",
          "text/css",
          "/page.js",
          "text/javascript",
          "/charts.js",
          "text/javascript",
          "/details.js",
          "text/javascript",
          "/text.js",
          "text/javascript",
          "/icon.svg",
          "image/svg+xml");

  private final Config config;
  private final Watcher watcher;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  /** A lake that hangs must not take all threads. */
  private final Semaphore looks = new Semaphore(LOOKS_AT_THE_LAKE);

  /** Without a port it takes the usual one, or else any that is free. */
  public StatusPage(Config config, Path configFile, @Nullable Integer port) throws IOException {
    boolean hasMySql = ConfigReader.hasMySql(configFile);
    String options =
        configFile.equals(Path.of("lakehop.yaml"))
            ? ""
            : " -c " + ShellQuoting.word(configFile.toString());
    this.config = config;
    this.watcher =
        new Watcher(
            config,
            status ->
                Alert.in(status, hasMySql, config.lake() != null).stream()
                    .map(alert -> alert.withOptions(options))
                    .toList());
    this.server = listen(port);
    server.createContext("/", this::serve);
    server.setExecutor(threads);
    server.start();
  }

  private static HttpServer listen(@Nullable Integer port) throws IOException {
    try {
      return HttpServer.create(
          new InetSocketAddress(
              InetAddress.getByAddress(new byte[] {127, 0, 0, 1}),
              requireNonNullElse(port, USUAL_PORT)),
          0);
    } catch (BindException e) {
      if (port != null) {
        throw LakehopException.setup(
            "Can't listen on port "
                + port
                + " ("
                + e.getMessage()
                + "). Choose another with --port.",
            e);
      }
      return listen(0);
    }
  }

  public String address() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/";
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath().replaceFirst("^/$", "/index.html");
      if (!OWN_HOST
          .matcher(String.valueOf(exchange.getRequestHeaders().getFirst("Host")))
          .matches()) {
        send(exchange, 403, "text/plain", "Open this page as " + address());
      } else if (!exchange.getRequestMethod().equals("GET")) {
        exchange.getResponseHeaders().set("Allow", "GET");
        exchange.sendResponseHeaders(405, -1);
      } else if (ASSETS.containsKey(path)) {
        try (InputStream asset =
            requireNonNull(StatusPage.class.getResourceAsStream(path.substring(1)))) {
          send(
              exchange,
              200,
              requireNonNull(ASSETS.get(path)),
              new String(asset.readAllBytes(), UTF_8));
        }
      } else {
        Optional<Object> answer = answer(path, String.valueOf(exchange.getRequestURI().getQuery()));
        send(
            exchange,
            answer.isPresent() ? 200 : 404,
            "application/json",
            Output.toJson(answer.orElse("There is no such page or table.")));
      }
    }
  }

  private Optional<Object> answer(String path, String query) {
    Watcher.View view = watcher.view();
    return switch (path) {
      case "/api/status" -> Optional.of(view);
      case "/api/table" ->
          view.status().tables().stream()
              .filter(table -> query.equals("name=" + table.table()))
              .findFirst()
              .map(
                  table ->
                      details(table.name(), view.schemas().getOrDefault(table.name(), List.of())));
      default -> Optional.empty();
    };
  }

  private Details details(TableName table, List<TableSchema> schemas) {
    if (!looks.tryAcquire()) {
      return new Details(
          List.of(), null, null, null, "The lake has yet to answer earlier looks at its files.");
    }
    try {
      return Details.of(config, table, schemas);
    } finally {
      looks.release();
    }
  }

  private static void send(HttpExchange exchange, int code, String type, String text)
      throws IOException {
    byte[] body = text.getBytes(UTF_8);
    exchange.getResponseHeaders().set("Content-Type", type + "; charset=utf-8");
    exchange
        .getResponseHeaders()
        .set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'");
    exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
    exchange.getResponseHeaders().set("Cache-Control", "no-store");
    exchange.sendResponseHeaders(code, body.length);
    exchange.getResponseBody().write(body);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
    watcher.close();
  }
}
