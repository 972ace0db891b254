package io.lakehop.ui;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.TableName;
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

/** Serves the read-only status page on loopback. The page loads nothing from elsewhere. */
public final class StatusPage implements AutoCloseable {
  /** The port that is tried first if none is given. */
  public static final int USUAL_PORT = 8765;

  private static final int MOST_LAKE_READS = 4;

  /** Guards against DNS rebinding: such a request still has the other site's Host header. */
  private static final Pattern OWN_HOST =
      Pattern.compile("(?i)(127\\.0\\.0\\.1|localhost|\\[::1])(:\\d+)?");

  private static final Map<String, String> ASSETS =
      Map.of(
          "/index.html", "text/html",
          "/page.css", "text/css",
          "/page.js", "text/javascript",
          "/charts.js", "text/javascript",
          "/details.js", "text/javascript",
          "/text.js", "text/javascript",
          "/icon.svg", "image/svg+xml");

  private final Config config;
  private final StatusPoller poller;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  /** Limits the threads that a hanging catalog or storage can tie up. */
  private final Semaphore lakeReads = new Semaphore(MOST_LAKE_READS);

  /** With no port given, listens on the usual port, or on any free port if that is taken. */
  public StatusPage(Config config, Path configFile, @Nullable Integer port) throws IOException {
    boolean hasMySql = ConfigReader.hasMySql(configFile);
    String options =
        configFile.equals(Path.of("lakehop.yaml"))
            ? ""
            : " -c " + ShellQuoting.word(configFile.toString());
    this.config = config;
    this.poller = new StatusPoller(config, hasMySql, options);
    this.server = listen(port);
    server.createContext("/", this::serve);
    server.setExecutor(threads);
    server.start();
  }

  private static HttpServer listen(@Nullable Integer port) throws IOException {
    try {
      InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
      return HttpServer.create(
          new InetSocketAddress(loopback, requireNonNullElse(port, USUAL_PORT)), 0);
    } catch (BindException e) {
      if (port != null) {
        throw LakehopException.setup(
            "Can't listen on port %s (%s). Choose another with --port."
                .formatted(port, e.getMessage()),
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
      String host = String.valueOf(exchange.getRequestHeaders().getFirst("Host"));
      if (!OWN_HOST.matcher(host).matches()) {
        send(exchange, 403, "text/plain", "Open this page as " + address());
      } else if (!exchange.getRequestMethod().equals("GET")) {
        exchange.getResponseHeaders().set("Allow", "GET");
        exchange.sendResponseHeaders(405, -1);
      } else if (ASSETS.containsKey(path)) {
        try (InputStream asset = StatusPage.class.getResourceAsStream(path.substring(1))) {
          String text = new String(requireNonNull(asset).readAllBytes(), UTF_8);
          send(exchange, 200, requireNonNull(ASSETS.get(path)), text);
        }
      } else {
        Optional<Object> answer = answer(path, String.valueOf(exchange.getRequestURI().getQuery()));
        String json = Output.toJson(answer.orElse("There is no such page or table."));
        send(exchange, answer.isPresent() ? 200 : 404, "application/json", json);
      }
    }
  }

  private Optional<Object> answer(String path, String query) {
    StatusPoller.View view = poller.view();
    return switch (path) {
      case "/api/status" -> Optional.of(view);
      case "/api/table" ->
          view.status().tables().stream()
              .filter(table -> query.equals("name=" + table.table()))
              .findFirst()
              .map(table -> details(table.name(), view));
      default -> Optional.empty();
    };
  }

  private TableDetails details(TableName table, StatusPoller.View view) {
    if (!lakeReads.tryAcquire()) {
      String why = "The lake has yet to answer earlier looks at its files.";
      return new TableDetails(List.of(), null, null, null, why, null);
    }
    try {
      return TableDetails.of(config, table, view.schemas().getOrDefault(table, List.of()));
    } finally {
      lakeReads.release();
    }
  }

  private static void send(HttpExchange exchange, int code, String type, String text)
      throws IOException {
    byte[] body = text.getBytes(UTF_8);
    Headers headers = exchange.getResponseHeaders();
    headers.set("Content-Type", type + "; charset=utf-8");
    headers.set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'");
    headers.set("X-Content-Type-Options", "nosniff");
    headers.set("Cache-Control", "no-store");
    exchange.sendResponseHeaders(code, body.length);
    exchange.getResponseBody().write(body);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
    poller.close();
  }
}
