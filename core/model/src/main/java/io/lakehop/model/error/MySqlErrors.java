package io.lakehop.model.error;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;

/** Turns a MySQL error into a message for the user, and tells outages from refusals. */
public final class MySqlErrors {
  private MySqlErrors() {}

  /** Whether an error code says that the user lacks a privilege. */
  public static boolean isDenial(int errorCode) {
    return Set.of(1044, 1142, 1143, 1227).contains(errorCode);
  }

  public static LakehopException explain(SQLException failure, String address, String user) {
    Optional<LakehopException> known = LakehopException.within(failure);
    if (known.isPresent()) {
      return known.get();
    }
    // A handshake that ends in a plain I/O error is an outage, not a TLS problem.
    if (Causes.has(failure, SSLHandshakeException.class)
        && (Causes.root(failure) instanceof SSLException
            || !(Causes.root(failure) instanceof IOException))) {
      return LakehopException.setup(
          "TLS with MySQL at %s failed (%s). Check that the server trusts the issuer of mysql.ssl.cert, if that is set, and offers TLS 1.2 or later."
              .formatted(address, Causes.summary(failure)),
          failure);
    }
    if (isDenial(failure.getErrorCode())) {
      return LakehopException.setup(
          "User '%s' lacks a privilege on MySQL at %s: %s. Have it granted."
              .formatted(user, address, failure.getMessage()),
          failure);
    }
    String state = String.valueOf(failure.getSQLState());
    return switch (failure.getErrorCode()) {
      case 1045, 1698, 1130 ->
          LakehopException.setup(
              "MySQL at %s refused the login of user '%s'. Check the user and the password, and that the account may connect from this machine. If it requires TLS or a client certificate, set mysql.ssl."
                  .formatted(address, user),
              failure);
      case 3159 ->
          LakehopException.setup(
              "MySQL at %s takes only connections with TLS. Set mysql.ssl.mode to required or higher."
                  .formatted(address),
              failure);
      case 1203, 1226 ->
          LakehopException.outage(
              ProblemCode.MYSQL_AWAY,
              "User '%s' has reached a limit on MySQL at %s: %s. Raise it, or lower mysql.snapshot.connections; cdc-to-kafka needs two connections more than that."
                  .formatted(user, address, failure.getMessage()),
              failure);

      // Too many connections, an isolated Galera node, shutdown, lock wait, and two kills.
      case 1040, 1047, 1053, 1205, 1317, 1927 ->
          LakehopException.outage(
              ProblemCode.MYSQL_AWAY,
              "MySQL at %s can't serve us now: %s. Try again when it is back."
                  .formatted(address, failure.getMessage()),
              failure);
      default ->
          state.startsWith("08") || Causes.root(failure) instanceof IOException
              ? LakehopException.outage(
                  ProblemCode.MYSQL_AWAY,
                  "Can't reach MySQL at %s (%s). Check the host and the port, and that the server is running."
                      .formatted(address, Causes.summary(failure)),
                  failure)
              : LakehopException.setup(
                  "MySQL at %s answered: %s".formatted(address, failure.getMessage()), failure);
    };
  }
}
