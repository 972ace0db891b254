package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Headless Chromium, through the WebDriver protocol. Outside CI, a test is skipped without it. */
final class Browser implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final Pattern STARTED = Pattern.compile("started successfully on port (\\d+)");

  private final Path folder;
  private final Process driver;
  private String session;

  Browser(Path folder) throws Exception {
    boolean isInstalled =
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .anyMatch(each -> Files.isExecutable(Path.of(each, "chromedriver")));
    Assumptions.assumeTrue(
        isInstalled || System.getenv("CI") != null,
        "Install Chromium and chromedriver for this test.");
    Path log = folder.resolve("chromedriver.log");
    this.folder = folder;
    this.driver =
        new ProcessBuilder("chromedriver", "--port=0")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Flink.until(() -> STARTED.matcher(Files.readString(log)).find());
    session =
        "http://127.0.0.1:"
            + STARTED.matcher(Files.readString(log)).results().findFirst().orElseThrow().group(1)
            + "/session";
    List<String> options =
        new ArrayList<>(
            List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1280,1000"));
    if (System.getProperty("user.name").equals("root")) {
      options.add("--no-sandbox");
    }
    session +=
        "/"
            + call(
                    "POST",
                    "",
                    Map.of(
                        "capabilities",
                        Map.of(
                            "alwaysMatch",
                            Map.of(
                                "goog:chromeOptions",
                                Map.of("args", options),
                                "goog:loggingPrefs",
                                Map.of("browser", "ALL")))))
                .get("sessionId")
                .asText();
  }

  void open(String address) throws Exception {
    call("POST", "/url", Map.of("url", address));
  }

  /** Sends a navigation command: {@code back} or {@code refresh}. */
  void call(String step) throws Exception {
    call("POST", "/" + step, Map.of());
  }

  /** Emulates a phone's width, which is narrower than a window can be. */
  void resize(int width) throws Exception {
    call(
        "POST",
        "/goog/cdp/execute",
        Map.of(
            "cmd",
            "Emulation.setDeviceMetricsOverride",
            "params",
            Map.of("width", width, "height", 800, "deviceScaleFactor", 1, "mobile", false)));
  }

  JsonNode evaluate(String expression) throws Exception {
    return call(
        "POST", "/execute/sync", Map.of("script", "return " + expression, "args", List.of()));
  }

  /** What each element that a CSS selector finds shows, with single spaces. */
  List<String> texts(String selector) throws Exception {
    JsonNode found =
        call(
            "POST",
            "/execute/sync",
            Map.of(
                "script",
                "return [...document.querySelectorAll(arguments[0])].filter(each => each.checkVisibility()).map(each => each.innerText ?? each.getAttribute('d'))",
                "args",
                List.of(selector)));
    return found.valueStream().map(text -> text.asText().strip().replaceAll("\\s+", " ")).toList();
  }

  void click(String selector) throws Exception {
    call("POST", element(selector) + "/click", Map.of());
  }

  void type(String selector, String keys) throws Exception {
    call("POST", element(selector) + "/value", Map.of("text", keys));
  }

  private String element(String selector) throws Exception {
    return "/element/"
        + call("POST", "/element", Map.of("using", "css selector", "value", selector))
            .elements()
            .next()
            .asText();
  }

  /** The script errors and the failed or refused loads since the last call. */
  List<String> complaints() throws Exception {
    return call("POST", "/se/log", Map.of("type", "browser")).findValuesAsText("message");
  }

  /** Saves a screenshot among the run's files. */
  void screenshot(String name) throws Exception {
    Files.write(folder.resolve(name + ".png"), call("GET", "/screenshot", null).binaryValue());
  }

  private JsonNode call(String method, String path, Object body)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(session + path))
            .method(
                method,
                body == null
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)))
            .build();
    HttpResponse<String> answer = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return JSON.readTree(answer.body()).get("value");
  }

  @Override
  public void close() throws IOException, InterruptedException {
    try {
      call("DELETE", "", null);
    } finally {
      driver.destroy();
    }
  }
}
