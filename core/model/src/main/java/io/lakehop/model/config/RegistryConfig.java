package io.lakehop.model.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@code kafka.schema-registry} section.
 *
 * @param headers sent with each request, the login among them
 * @param ca the authorities to trust, as PEM text; null for the JVM's
 */
public record RegistryConfig(String url, Settings headers, @Nullable String ca)
    implements Serializable {
  /** Empty means the JVM's. */
  public List<X509Certificate> authorities() {
    return ca == null ? List.of() : Pem.certificates(ca);
  }

  /** Reads the section. A plain address is short for {@code url}. */
  static @Nullable RegistryConfig read(Section registry) {
    if (!registry.isMapping()) {
      return registry.valueOrNull(
          text -> new RegistryConfig(url(text), new Settings(Map.of()), null));
    }
    registry.allowing("url", "user", "password", "token", "headers", "ca");
    Map<String, String> headers = registry.get("headers").properties();
    if (registry.get("user").isPresent()
        ? registry.get("token").isPresent()
        : registry.get("password").isPresent()) {
      throw registry.error("give `user` and `password`, or else `token`.");
    }
    if (registry.get("user").isPresent()) {
      String login = registry.get("user").rawText() + ":" + registry.get("password").rawText();
      headers.put(
          "Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
    } else if (registry.get("token").isPresent()) {
      headers.put("Authorization", "Bearer " + registry.get("token").rawText().strip());
    }
    if (headers.entrySet().stream()
        .anyMatch(
            header ->
                !header.getKey().matches("[\\w-]+") || !header.getValue().matches("\\p{Print}*"))) {
      throw registry.error(
          "a token or a header must be one line of ASCII. Check what it is set from.");
    }
    return new RegistryConfig(
        registry.get("url").required("url: https://registry:8081").value(RegistryConfig::url),
        new Settings(headers),
        registry.get("ca").valueOrNull(text -> Pem.certificatesIn(Pem.read(text, registry))));
  }

  /**
   * Checks an address, which messages print, and drops any slash at its end.
   *
   * @throws IllegalArgumentException with a message for users
   */
  public static String url(String text) {
    if (!ValueParsers.isHttpAddress(text)) {
      throw new IllegalArgumentException(
          "write the registry's address as http://host:port or https://host/path, with no login in it. That goes into `user` and `password`.");
    }
    return text.replaceFirst("/+$", "");
  }
}
