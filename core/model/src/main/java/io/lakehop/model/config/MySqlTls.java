package io.lakehop.model.config;

import java.io.Serializable;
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
    String ca = ssl.get("ca").valueOrNull(text -> Pem.certificatesIn(Pem.read(text, ssl)));
    String cert = ssl.get("cert").valueOrNull(text -> Pem.certificatesIn(Pem.read(text, ssl)));
    if (ssl.get("key").isPresent() != (cert != null)) {
      throw ssl.error("`cert` and `key` go together. Give both, or neither.");
    }
    Secret key =
        cert == null ? null : ssl.get("key").value(text -> privateKey(Pem.read(text, ssl), cert));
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

  private static Secret privateKey(String pem, String cert) {
    Pem.privateKey(pem, Pem.certificates(cert).get(0).getPublicKey());
    return new Secret(pem);
  }
}
