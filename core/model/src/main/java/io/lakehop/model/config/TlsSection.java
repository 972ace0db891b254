package io.lakehop.model.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.lakehop.model.config.MySqlTls.Level;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** Reads {@code mysql.ssl}, and the files that it names. */
final class TlsSection {
  private static final Function<String, Level> LEVEL = ValueParsers.oneOf(List.of(Level.values()));

  private TlsSection() {}

  static MySqlTls read(Section ssl, Substitution substitution) {
    if (!ssl.isMapping()) {
      return checked(ssl, new MySqlTls(ssl.value(LEVEL, Level.PREFERRED), null, null, null));
    }
    ssl.allowing("mode", "ca", "cert", "key");
    String ca = ssl.get("ca").valueOrNull(text -> certificates(text, substitution));
    String cert = ssl.get("cert").valueOrNull(text -> certificates(text, substitution));
    if (ssl.get("key").isPresent() != (cert != null)) {
      throw ssl.error("`cert` and `key` go together. Give both, or neither.");
    }
    Secret key = cert == null ? null : ssl.get("key").value(text -> key(text, cert, substitution));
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

  private static String certificates(String text, Substitution substitution) {
    String pem = pem(text, substitution);
    Pem.certificates(pem);
    // A file can hold the key as well, which must not stay in text that is no secret.
    return pem.replaceAll("(?s)-----BEGIN ([A-Z ]*PRIVATE KEY)-----.*?-----END \\1-----", "");
  }

  private static Secret key(String text, String cert, Substitution substitution) {
    String pem = pem(text, substitution);
    Pem.privateKey(pem, Pem.certificates(cert).get(0).getPublicKey());
    return new Secret(pem);
  }

  /** A value is a path, or the PEM text itself. */
  private static String pem(String text, Substitution substitution) {
    if (text.contains("-----") || text.contains("\n")) {
      return text;
    }
    Path file = substitution.path(text);
    try {
      return Files.readString(file, ISO_8859_1);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "can't read the file that this names. Check that it exists and is readable; a relative path starts at "
              + substitution.folder()
              + ".",
          e);
    }
  }
}
