package io.lakehop.mysql.connect;

import com.mysql.cj.exceptions.UnableToConnectException;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import com.mysql.cj.log.Log;
import com.mysql.cj.protocol.ServerSession;
import com.mysql.cj.protocol.SocketConnection;
import com.mysql.cj.protocol.StandardSocketFactory;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import java.io.Closeable;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import javax.net.ssl.SSLSocket;

/** Opens JDBC connections without DriverManager, which can't see the driver in a job's jar. */
public final class Connections {
  /** Reaches {@link Sockets}, which the driver creates by name on the connecting thread. */
  private static final ThreadLocal<TlsHandshake> CONNECTING = new ThreadLocal<>();

  /** A server hangs up on a client certificate that it rejects. Fewer in a row may be an outage. */
  private static final int HANG_UPS = 3;

  private Connections() {}

  /** Only the login has a time limit, since a query may rightly take long. */
  public static Connection open(MySqlConfig config, Map<String, String> driverOptions)
      throws SQLException {
    Properties properties =
        MySqlConfig.loginProperties(config.user(), config.password().reveal(), driverOptions);
    properties.setProperty("socketTimeout", "8000");

    properties.setProperty("maxAllowedPacket", Integer.toString(1 << 30));
    // The driver would else replace the session's net_write_timeout around each streamed query.
    properties.setProperty("netTimeoutForStreamingResults", "0");
    properties.setProperty("socketFactory", Sockets.class.getName());
    properties.setProperty("sslMode", config.tls().level().name());
    for (int attempt = 1; ; attempt++) {
      TlsHandshake handshake = new TlsHandshake(config);
      try {
        return connect(config, properties, handshake);
      } catch (SQLException e) {
        if (handshake.isRequiredButUnused() && Causes.root(e) instanceof UnableToConnectException) {
          throw handshake.notOffered(e);
        }
        if (!handshake.mayBeRejected(e)) {
          throw e;
        }
        if (attempt == HANG_UPS) {
          throw LakehopException.setup(
              "MySQL at %s hangs up once it has seen mysql.ssl.cert. Use a certificate that is still valid and that the server's ssl_ca issued."
                  .formatted(config.address()),
              e);
        }
      }
    }
  }

  private static Connection connect(
      MySqlConfig config, Properties properties, TlsHandshake handshake) throws SQLException {
    CONNECTING.set(handshake);
    try {
      Connection connection =
          new NonRegisteringDriver().connect("jdbc:mysql://" + config.address() + "/", properties);
      connection.setNetworkTimeout(Runnable::run, 0);
      return connection;
    } finally {
      CONNECTING.remove();
    }
  }

  /** Replaces the driver's TLS, which takes certificates only from key store files. */
  public static final class Sockets extends StandardSocketFactory {
    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The driver's signature.
    public <T extends Closeable> T performTlsHandshake(
        SocketConnection connection, ServerSession session, Log log) throws IOException {
      SSLSocket socket = CONNECTING.get().secure(rawSocket);
      socket.startHandshake();
      sslSocket = socket;
      return (T) socket;
    }
  }
}
