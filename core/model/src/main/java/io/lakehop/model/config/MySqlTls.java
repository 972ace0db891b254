package io.lakehop.model.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The {@code mysql.ssl} setting. It holds PEM text and no paths, since the machines that run a job
 * may lack the files.
 *
 * @param ca the authorities to trust; null for the JVM's
 * @param cert the client's certificate chain; null exactly if {@code key} is
 */
public record MySqlTls(
    Level level, @Nullable String ca, @Nullable String cert, @Nullable Secret key)
    implements Serializable {
  private static final Function<String, Level> LEVEL = ValueParsers.oneOf(Level.values());

  /** The values of {@code mode}. Each is stricter than the one before it. */
  public enum Level {
    DISABLED,
    PREFERRED,
    REQUIRED,
    VERIFY_CA,
    VERIFY_IDENTITY;

    public boolean isAtLeast(Level other) {
      return compareTo(other) >= 0;
    }
  }

  /** The certificate authorities to trust. Empty means the JVM's. */
  public List<X509Certificate> authorities() {
    return ca == null ? List.of() : Pem.certificates(ca);
  }

  public Optional<KeyStore.PrivateKeyEntry> identity() {
    if (cert == null || key == null) {
      return Optional.empty();
    }
    List<X509Certificate> chain = Pem.certificates(cert);
    return Optional.of(
        new KeyStore.PrivateKeyEntry(
            Pem.privateKey(key.reveal(), chain.get(0).getPublicKey()),
            chain.toArray(X509Certificate[]::new)));
  }

  static MySqlTls read(Section ssl) {
    if (!ssl.isMapping()) {
      return checked(ssl, new MySqlTls(ssl.value(LEVEL, Level.PREFERRED), null, null, null));
    }
    ssl.allowing("mode", "ca", "cert", "key");
    String ca = ssl.get("ca").valueOrNull(text -> certificates(pem(text, ssl)));
    String cert = ssl.get("cert").valueOrNull(text -> certificates(pem(text, ssl)));
    if (ssl.get("key").isPresent() != (cert != null)) {
      throw ssl.error("`cert` and `key` go together. Give both, or neither.");
    }
    Secret key =
        cert == null ? null : ssl.get("key").value(text -> privateKey(pem(text, ssl), cert));
    Level implied =
        ca != null ? Level.VERIFY_IDENTITY : cert != null ? Level.REQUIRED : Level.PREFERRED;
    return checked(
        ssl.get("mode"), new MySqlTls(ssl.get("mode").value(LEVEL, implied), ca, cert, key));
  }

  private static MySqlTls checked(Section mode, MySqlTls tls) {
    if (tls.ca() != null && !tls.level().isAtLeast(Level.VERIFY_CA)) {
      throw mode.error("this mode would ignore `ca`. Use verify-identity or verify-ca.");
    }
    if (tls.ca() == null && tls.level() == Level.VERIFY_CA) {
      throw mode.error(
          "verify-ca needs `ca`, or any public certificate would pass. Write `ssl: {mode: verify-ca, ca: FILE}`.");
    }
    if (tls.cert() != null && tls.level() == Level.DISABLED) {
      throw mode.error("this mode would ignore `cert`. Remove one of them.");
    }
    return tls;
  }

  private static String certificates(String pem) {
    Pem.certificates(pem);
    // The file may hold the private key too, which must not stay outside a Secret.
    return pem.replaceAll("(?s)-----BEGIN ([A-Z ]*PRIVATE KEY)-----.*?-----END \\1-----", "");
  }

  private static Secret privateKey(String pem, String cert) {
    Pem.privateKey(pem, Pem.certificates(cert).get(0).getPublicKey());
    return new Secret(pem);
  }

  /** Reads a value that is either a path or the PEM text itself. */
  private static String pem(String text, Section ssl) {
    if (text.contains("-----") || text.contains("\n")) {
      return text;
    }
    Path file = ssl.resolve(text);
    try {
      return Files.readString(file, ISO_8859_1);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "can't read the file that this names. Check that it exists and is readable; a relative path starts at "
              + ssl.substitution().folder()
              + ".",
          e);
    }
  }
}
