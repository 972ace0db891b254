package io.lakehop.mysql.connect;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.config.MySqlTls.Level;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;

/** Checks the server's certificate as {@code mysql.ssl.mode} asks, and says what is wrong. */
final class ServerTrust extends X509ExtendedTrustManager {
  private final MySqlConfig config;

  ServerTrust(MySqlConfig config) {
    this.config = config;
  }

  /** The JDK checks the host name only in the overload that takes the socket. */
  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    Level level = config.tls().level();
    if (!level.isAtLeast(Level.VERIFY_CA)) {
      return;
    }
    X509ExtendedTrustManager standard = standard();
    try {
      standard.checkServerTrusted(chain, authType);
    } catch (CertificateException e) {
      throw refusal(
          "is not trusted (%s). It was issued by %s, and is valid from %s to %s. Set mysql.ssl.ca to that authority's certificate, or renew the server's."
              .formatted(
                  Causes.summary(e),
                  chain[0].getIssuerX500Principal(),
                  chain[0].getNotBefore().toInstant(),
                  chain[0].getNotAfter().toInstant()),
          e);
    }
    try {
      if (level == Level.VERIFY_IDENTITY) {
        standard.checkServerTrusted(chain, authType, socket);
      }
    } catch (CertificateException e) {
      throw refusal(
          "is for %s, and not for %s. Set mysql.host to a name in the certificate, or mysql.ssl.mode to verify-ca."
              .formatted(namesIn(chain[0]), config.host()),
          e);
    }
  }

  private X509ExtendedTrustManager standard() throws CertificateException {
    try {
      KeyStore authorities = KeyStore.getInstance("PKCS12");
      authorities.load(null, null);
      for (X509Certificate authority : config.tls().authorities()) {
        authorities.setCertificateEntry("ca" + authorities.size(), authority);
      }
      TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
      factory.init(authorities.size() == 0 ? null : authorities);
      return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
    } catch (GeneralSecurityException | IOException e) {
      throw new CertificateException(e);
    }
  }

  private static String namesIn(X509Certificate certificate) throws CertificateException {
    Collection<List<?>> names = certificate.getSubjectAlternativeNames();
    return names == null
        ? certificate.getSubjectX500Principal().toString()
        : names.stream().map(name -> String.valueOf(name.get(1))).collect(Collectors.joining(", "));
  }

  private CertificateException refusal(String problem, CertificateException cause) {
    return new CertificateException(
        LakehopException.setup(
            "The certificate of MySQL at " + config.address() + " " + problem, cause));
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[0];
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw new CertificateException("Only for a client's socket");
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    throw new CertificateException("Only for a client's socket");
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw new CertificateException("Only for a client's socket");
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    throw new CertificateException("Only for a client's socket");
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    throw new CertificateException("Only for a client's socket");
  }
}
