package io.lakehop.model.config;

import java.io.Serializable;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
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

  /** The {@code mode}. Each asks for more than the one before it. */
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

  /** Empty for the JVM's authorities. */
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
}
