package io.lakehop.mysql.connect;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.config.MySqlTls.Level;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;

/** Sets up TLS for one connection. JDBC and the binlog both use it, so they trust alike. */
public final class TlsHandshake {
  private final MySqlConfig config;
  private volatile boolean begun;

  public TlsHandshake(MySqlConfig config) {
    this.config = config;
  }

  /** Wraps a connected socket in TLS. Nothing is sent through it unless the server is trusted. */
  public SSLSocket secure(Socket plain) throws IOException {
    begun = true;
    SSLSocket socket =
        (SSLSocket)
            context().getSocketFactory().createSocket(plain, config.host(), config.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    return socket;
  }

  private SSLContext context() throws IOException {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keyManagers(), new TrustManager[] {new ServerTrust(config)}, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new SSLException(e);
    }
  }

  private KeyManager[] keyManagers() throws GeneralSecurityException, IOException {
    KeyStore.PrivateKeyEntry identity = config.tls().identity().orElse(null);
    if (identity == null) {
      return new KeyManager[0];
    }
    char[] inMemoryOnly = {'-'};
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setEntry("client", identity, new KeyStore.PasswordProtection(inMemoryOnly));
    KeyManagerFactory factory = KeyManagerFactory.getInstance("SunX509");
    factory.init(store, inMemoryOnly);
    return factory.getKeyManagers();
  }

  /** Whether this failed login may mean that the server rejected the client certificate. */
  boolean mayBeRejected(Throwable failure) {
    Throwable cause = Causes.root(failure);
    return begun
        && config.tls().cert() != null
        && (cause instanceof SocketException || cause instanceof EOFException);
  }

  /** Whether the config requires TLS, but no handshake was started. */
  public boolean isRequiredButUnused() {
    return config.tls().level().isAtLeast(Level.REQUIRED) && !begun;
  }

  public LakehopException notOffered(Throwable cause) {
    return LakehopException.setup(
        "MySQL at %s does not offer TLS, which mysql.ssl requires. Give the server ssl_cert and ssl_key, or remove mysql.ssl."
            .formatted(config.address()),
        cause);
  }
}
