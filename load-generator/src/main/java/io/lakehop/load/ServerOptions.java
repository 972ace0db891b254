package io.lakehop.load;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.contract.config.ConfigReader;
import io.lakehop.contract.config.MySqlConfig;
import io.lakehop.contract.config.Part;
import io.lakehop.contract.error.LakehopException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which server to write to: each flag overrides the config file, which overrides the default. */
final class ServerOptions {
  private static final String DEFAULT_PASSWORD_VARIABLE = "MYSQL_PASSWORD";

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description =
          "Take the host, port, user and password from this file's mysql section."
              + " Default: lakehop.yaml, if it exists.")
  private @Nullable Path config;

  @Option(
      names = "--host",
      paramLabel = "HOST",
      description = "Default: the config's, or 127.0.0.1.")
  private @Nullable String host;

  @Option(names = "--port", paramLabel = "PORT", description = "Default: the config's, or 3306.")
  private @Nullable Integer port;

  @Option(
      names = "--user",
      paramLabel = "USER",
      description =
          "Needs CREATE, SELECT, INSERT, UPDATE and DELETE on the database."
              + " Default: the config's, or root.")
  private @Nullable String user;

  @Option(
      names = "--password-env",
      paramLabel = "NAME",
      description =
          "The environment variable that holds the password."
              + " Default: the config's password for the config's user, or MYSQL_PASSWORD.")
  private @Nullable String passwordVariable;

  Server resolve(Map<String, String> environment) {
    String ambient = environment.getOrDefault(DEFAULT_PASSWORD_VARIABLE, "");
    Server base =
        configured()
            .map(
                mysql ->
                    new Server(mysql.host(), mysql.port(), mysql.user(), mysql.password().reveal()))
            .orElseGet(() -> new Server("127.0.0.1", 3306, "root", ambient));
    String account = requireNonNullElse(user, base.user());
    String password =
        namedPassword(environment).orElse(account.equals(base.user()) ? base.password() : ambient);
    return new Server(
        requireNonNullElse(host, base.host()),
        requireNonNullElse(port, base.port()),
        account,
        password);
  }

  private Optional<MySqlConfig> configured() {
    return OptionValues.configFile(config)
        .map(file -> ConfigReader.read(file, Part.MYSQL).requireMysql());
  }

  private Optional<String> namedPassword(Map<String, String> environment) {
    if (passwordVariable == null) {
      return Optional.empty();
    }
    String password = environment.get(passwordVariable);
    if (password == null) {
      // The name is left out, because it may be the password itself, given by mistake.
      throw LakehopException.usage(
          "The environment variable that --password-env names is not set."
              + " Export the password in a variable, and give that variable's name.");
    }
    return Optional.of(password);
  }
}
