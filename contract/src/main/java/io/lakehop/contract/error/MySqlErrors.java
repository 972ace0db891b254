package io.lakehop.contract.error;

import java.io.IOException;
import java.sql.SQLException;

/** Says what a MySQL error means for the user. */
public final class MySqlErrors {
  private MySqlErrors() {}

  public static LakehopException explain(SQLException failure, String address, String user) {
    String state = String.valueOf(failure.getSQLState());
    return switch (failure.getErrorCode()) {
      case 1045, 1698, 1130 ->
          LakehopException.setup(
              "MySQL at %s refused the login of user '%s'. Check the user and the password, and that the account may connect from this machine."
                  .formatted(address, user),
              failure);
      case 1044, 1142, 1143, 1227 ->
          LakehopException.setup(
              "User '%s' lacks a privilege on MySQL at %s: %s. Have it granted."
                  .formatted(user, address, failure.getMessage()),
              failure);
      // Too many connections, shutdown, lock wait, killed query, killed connection.
      case 1040, 1053, 1205, 1317, 1927 ->
          LakehopException.outage(
              "MySQL at %s can't serve us now: %s. Try again when it is back."
                  .formatted(address, failure.getMessage()),
              failure);
      default ->
          state.startsWith("08") || Causes.root(failure) instanceof IOException
              ? LakehopException.outage(
                  "Can't reach MySQL at %s (%s). Check the host and the port, and that the server is running."
                      .formatted(address, Causes.summary(failure)),
                  failure)
              : LakehopException.setup(
                  "MySQL at %s answered: %s".formatted(address, failure.getMessage()), failure);
    };
  }
}
