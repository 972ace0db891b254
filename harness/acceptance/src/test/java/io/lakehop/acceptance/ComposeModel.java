package io.lakehop.acceptance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakehop.stack.Compose;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * {@code compose/compose.yaml} as Compose itself reads it, with its services' commands and
 * variables turned into what they would be outside their containers.
 *
 * @param local for each address or path in the containers' network, the one on this machine
 */
record ComposeModel(Map<String, JsonNode> services, Map<String, String> local) {
  static final Path FOLDER = Servers.HOME.resolve("compose");

  private static Map<String, JsonNode> rendered;

  static synchronized ComposeModel read(Map<String, String> local) throws IOException {
    if (rendered == null) {
      Map<String, JsonNode> services = new TreeMap<>();
      new ObjectMapper()
          .readTree(
              Compose.model(
                  FOLDER.resolve("compose.yaml"),
                  Map.of("LAKEHOP_ORDERS", "3000"),
                  System.err::println))
          .get("services")
          .properties()
          .forEach(service -> services.put(service.getKey(), service.getValue()));
      rendered = services;
    }
    return new ComposeModel(rendered, local);
  }

  List<String> command(String service) {
    return words(service, services.get(service).get("command"));
  }

  /** The shell line of a health check. */
  String healthCheck(String service) {
    return words(service, services.get(service).at("/healthcheck/test")).get(1);
  }

  private List<String> words(String service, JsonNode list) {
    Map<String, String> places = new HashMap<>(local);
    for (JsonNode volume : services.get(service).path("volumes")) {
      if (volume.get("type").asText().equals("bind")) {
        places.put(volume.get("target").asText(), volume.get("source").asText());
      }
    }
    return list.valueStream().map(word -> moved(word.asText(), places)).toList();
  }

  private static String moved(String word, Map<String, String> places) {
    String moved = word;
    for (Map.Entry<String, String> place : places.entrySet()) {
      moved = moved.replace(place.getKey(), place.getValue());
    }
    return moved;
  }

  /** The environment variables that Compose gives a service. */
  Map<String, String> variables(String service) {
    Map<String, String> variables = new HashMap<>();
    for (Map.Entry<String, JsonNode> variable :
        services.get(service).path("environment").properties()) {
      String value = variable.getValue().asText();
      variables.put(variable.getKey(), local.getOrDefault(value, value));
    }
    return variables;
  }
}
