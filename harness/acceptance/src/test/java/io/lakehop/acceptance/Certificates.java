package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import io.lakehop.stack.Processes;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;

/** An authority, a server and a client that it signed, and a stranger, made once with keytool. */
final class Certificates {
  static final String PASSWORD = "st0re-secret";

  private static Path folder;

  private Certificates() {}

  /** For ca, server, client and stranger, there are NAME.pem, NAME.key and NAME.p12. */
  static synchronized Path file(String name) {
    try {
      if (folder == null) {
        folder = generate(Servers.folder("certificates"));
      }
      return folder.resolve(name);
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Path generate(Path folder) throws IOException, GeneralSecurityException {
    keytool(folder, "ca", "-ext", "bc:c");
    keytool(folder, "server", "-signer", "ca", "-ext", "san=ip:127.0.0.1");
    keytool(folder, "client", "-signer", "ca");
    keytool(folder, "stranger", "-ext", "bc:c");
    char[] password = PASSWORD.toCharArray();
    KeyStore all = KeyStore.getInstance(folder.resolve("all.p12").toFile(), password);
    for (String name : Collections.list(all.aliases())) {
      Files.writeString(
          folder.resolve(name + ".pem"), pem("CERTIFICATE", all.getCertificate(name).getEncoded()));
      Files.writeString(
          folder.resolve(name + ".key"),
          pem("PRIVATE KEY", all.getKey(name, password).getEncoded()));
      KeyStore own = KeyStore.getInstance("PKCS12");
      own.load(null, null);
      own.setKeyEntry(name, all.getKey(name, password), password, all.getCertificateChain(name));
      try (OutputStream out = Files.newOutputStream(folder.resolve(name + ".p12"))) {
        own.store(out, password);
      }
    }
    return folder;
  }

  private static void keytool(Path folder, String name, String... options) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(
        List.of(
            "-J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -keystore all.p12 -storepass %s -alias %2$s -dname CN=%2$s"
                .formatted(PASSWORD, name)
                .split(" ")));
    command.addAll(List.of(options));
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(Processes.awaitExit(process)).as(output).isZero();
  }

  static String pem(String kind, byte[] content) {
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
        .formatted(kind, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content));
  }

  /** A MariaDB that has the server's certificate and takes no connection without TLS. */
  static MySqlServer startMariaDb(String name) {
    return Servers.start(
        Flavor.MARIADB,
        name,
        "--ssl-ca=" + file("ca.pem"),
        "--ssl-cert=" + file("server.pem"),
        "--ssl-key=" + file("server.key"),
        "--require-secure-transport");
  }
}
