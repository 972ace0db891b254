package io.lakehop.load;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.load.shop.ShopServer;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.MySqlConfig;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which server to write to: each flag overrides the config file, which overrides the default. */
final class ServerOptions {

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

  ShopServer resolve() {
    ShopServer base =
        configured()
            .map(mysql -> ShopServer.of(mysql, user, passwordVariable))
            .orElseGet(
                () ->
                    new ShopServer("127.0.0.1", 3306, "root", ShopServer.ambientPassword())
                        .as(user, passwordVariable));
    return new ShopServer(
        requireNonNullElse(host, base.host()),
        requireNonNullElse(port, base.port()),
        base.user(),
        base.password());
  }

  private Optional<MySqlConfig> configured() {
    return OptionValues.configFile(config)
        .map(file -> ConfigReader.read(file, ConfigPart.MYSQL).requireMysql());
  }
}
