package io.lakehop.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.error.LakehopException;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("servers")
class MysqldFinderTest {
  @TempDir Path programs;
  @TempDir Path cache;

  @Test
  void onABareMachineSaysWhyEachWayFailedAndWhatToInstall() {
    assertThatThrownBy(() -> find(Flavor.ANY))
        .isInstanceOf(LakehopException.class)
        .hasMessageContainingAll(
            "no mysqld or mariadbd is on PATH",
            "apt-get is not on PATH",
            "no micromamba, mamba or conda is on PATH",
            "apt-get install mariadb-server-core",
            "dnf install mariadb-server",
            "brew install mariadb",
            "conda install -c conda-forge mysql-server");
  }

  @Test
  void takesAnInstalledServerOnlyIfItIsOfTheFlavor() throws IOException {
    install("mysqld", "echo 'mysqld  Ver 8.0.39 for Linux on x86_64'");

    assertThat(find(Flavor.ANY).version()).isEqualTo("8.0.39");
    assertThatThrownBy(() -> find(Flavor.MYSQL_8_4))
        .hasMessageContainingAll("No MySQL 8.4 server", "mysqld is version 8.0.39");
  }

  @Test
  void quotesAnInstallerThatFails() throws IOException {
    install("micromamba", "echo 'the network is down' >&2; exit 3");

    assertThatThrownBy(() -> find(Flavor.MYSQL_8_4))
        .hasMessageContainingAll("micromamba failed with exit code 3", "the network is down");
  }

  @Test
  void theCacheIsLakehopsOwnVariableBeforeTheDesktops() {
    assertThat(Machine.of(Map.of("LAKEHOP_CACHE", "/a", "XDG_CACHE_HOME", "/b")).cache().root())
        .isEqualTo(Path.of("/a"));
    assertThat(Machine.of(Map.of("LAKEHOP_CACHE", "", "XDG_CACHE_HOME", "/b")).cache().root())
        .isEqualTo(Path.of("/b/lakehop"));
    assertThat(Machine.of(Map.of()).cache().root()).endsWithRaw(Path.of(".cache/lakehop"));
  }

  private Mysqld find(Flavor flavor) {
    return new MysqldFinder(new Machine(List.of(programs), new Cache(cache)), step -> {})
        .find(flavor);
  }

  private void install(String name, String script) throws IOException {
    Path file = Files.writeString(programs.resolve(name), "#!/bin/sh\n" + script + "\n");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }
}
