package io.lakehop.lake.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.config.RegistryConfig;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Fetches Avro schemas by the REST API of Confluent's registry. Not thread-safe. */
final class SchemaRegistry {
  private static final int TIMEOUT_MILLIS = 5_000;
  private static final int LARGEST_ANSWER = 16 << 20;
  private static final int MOST_REFERENCES = 1_000;
  private static final int NO_SUCH_SCHEMA = 40_403;

  private final RegistryConfig config;
  private final Json json = new Json();

  SchemaRegistry(RegistryConfig config) {
    this.config = config;
  }

  /**
   * Takes a schema's id, which is a number or a UUID.
   *
   * @throws TableProblem if the registry does not answer, since the record may be fine
   */
  Schema fetch(Object id) throws BadRecord {
    Struct answer = get((id instanceof UUID ? "/schemas/guids/" : "/schemas/ids/") + id);
    String type = answer.text("schemaType");
    if (!type.isEmpty() && !type.equals("AVRO")) {
      throw new BadRecord(
          "its schema is "
              + (type.equals("JSON") ? "a JSON schema, for format json" : "not Avro's"));
    }
    try {
      return parse(
          answer,
          new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false),
          new HashSet<>());
    } catch (AvroRuntimeException e) {
      throw new BadRecord("the registry's schema " + id + " is not valid Avro");
    }
  }

  /** The schemas that one refers to are parsed before it. */
  private Schema parse(Struct answer, Schema.Parser parser, Set<String> seen) throws BadRecord {
    for (Object each : answer.items("references")) {
      if (each instanceof Struct reference
          && seen.add(reference.text("name"))
          && seen.size() <= MOST_REFERENCES) {
        String subject = URLEncoder.encode(reference.text("subject"), UTF_8).replace("+", "%20");
        parse(
            get(
                "/subjects/%s/versions/%s?deleted=true"
                    .formatted(subject, reference.number("version"))),
            parser,
            seen);
      }
    }
    return parser.parse(answer.text("schema"));
  }

  private Struct get(String path) throws BadRecord {
    try {
      HttpURLConnection call = open(path);
      int status = call.getResponseCode();
      Struct answer =
          answerOf(
              status < HttpURLConnection.HTTP_BAD_REQUEST
                  ? call.getInputStream()
                  : call.getErrorStream());
      if (answer != null && status == HttpURLConnection.HTTP_OK && answer.has("schema")) {
        return answer;
      }
      // An older registry knows no ids by UUID, and so no record that has one.
      if ((answer != null && answer.number("error_code") == NO_SUCH_SCHEMA)
          || (status == HttpURLConnection.HTTP_NOT_FOUND && path.startsWith("/schemas/guids/"))) {
        throw new BadRecord("the registry at %s has no %s".formatted(config.url(), path));
      }
      throw away(
          status == HttpURLConnection.HTTP_UNAUTHORIZED
                  || status == HttpURLConnection.HTTP_FORBIDDEN
              ? "refuses the login (HTTP "
                  + status
                  + "). Check `user` and `password`, or `token`, under kafka.schema-registry"
              : "answers "
                  + path
                  + " with HTTP "
                  + status
                  + " and no schema. Check kafka.schema-registry.url");
    } catch (IOException | GeneralSecurityException e) {
      throw away(
          "can't be reached ("
              + Causes.summary(e)
              + "). Check `url` and `ca` under kafka.schema-registry, and that it is running");
    }
  }

  private @Nullable Struct answerOf(@Nullable InputStream body) throws IOException {
    try (body) {
      return body != null && json.read(body.readNBytes(LARGEST_ANSWER)) instanceof Struct answer
          ? answer
          : null;
    } catch (BadRecord noJson) {
      return null;
    }
  }

  /** It follows no redirect, which would take the login to another server. */
  private HttpURLConnection open(String path) throws IOException, GeneralSecurityException {
    HttpURLConnection call = (HttpURLConnection) new URL(config.url() + path).openConnection();
    call.setConnectTimeout(TIMEOUT_MILLIS);
    call.setReadTimeout(TIMEOUT_MILLIS);
    call.setInstanceFollowRedirects(false);
    call.setRequestProperty("Accept", "application/vnd.schemaregistry.v1+json, application/json");
    config.headers().reveal().forEach(call::setRequestProperty);
    if (call instanceof HttpsURLConnection secure && config.ca() != null) {
      secure.setSSLSocketFactory(trusting(config.authorities()));
    }
    return call;
  }

  private static SSLSocketFactory trusting(List<X509Certificate> authorities)
      throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    for (X509Certificate authority : authorities) {
      store.setCertificateEntry(Integer.toString(store.size()), authority);
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context.getSocketFactory();
  }

  private TableProblem away(String what) {
    return new TableProblem(
        ProblemCode.REGISTRY_AWAY, "The schema registry at " + config.url() + " " + what + ".");
  }
}
