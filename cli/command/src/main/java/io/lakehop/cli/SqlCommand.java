package io.lakehop.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.cli.sql.OutputFormat;
import io.lakehop.cli.sql.Prompt;
import io.lakehop.flink.local.LocalFlink;
import io.lakehop.flink.local.ScratchFolder;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.error.LakehopException;
import io.lakehop.sql.session.Script;
import io.lakehop.sql.session.Session;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sql",
    description =
        "Runs Flink SQL, with Flink's connectors and the catalogs iceberg, hive and kafka ready: a statement, a file, standard input or a prompt.")
final class SqlCommand implements Callable<Integer> {
  private static final int LONGEST_SCRIPT = 16 << 20;

  @Mixin private ConfigOption option;

  @Parameters(arity = "0..1", paramLabel = "SQL", description = "One or more statements.")
  private @Nullable String statements;

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "Run the statements of a file, up to the first that fails.")
  private @Nullable Path file;

  @Option(
      names = "--format",
      paramLabel = "table|csv|raw-csv|json",
      defaultValue = "table",
      description =
          "How to print rows (default: ${DEFAULT-VALUE}). csv puts ' before text that a spreadsheet would run as a formula, and raw-csv does not. json has an object on each line.")
  private OutputFormat format;

  @Option(names = "--json", description = "The same as --format json.")
  private boolean json;

  @Option(
      names = "--streaming",
      description = "Go on until Ctrl-C, and print each change of the result.")
  private boolean streaming;

  @Override
  @SuppressWarnings("SystemConsoleNull") // It changes in Java 22, which Flink 1.20 predates.
  public Integer call() throws IOException {
    if (statements != null && file != null) {
      throw LakehopException.usage("Give either SQL or --file.");
    }
    Config config = config().forQueries();
    silenceHive();
    Supplier<Config> withKafka =
        !option.isAbsent() && ConfigReader.hasKafka(option.file())
            ? () -> ConfigReader.read(option.file(), ConfigPart.KAFKA)
            : null;
    String script =
        statements != null
            ? statements
            : file != null || System.console() == null ? read(file) : null;
    try (ScratchFolder scratch = ScratchFolder.create(config);
        LocalFlink flink = LocalFlink.forQueries(config, scratch.folder());
        Session session =
            new Session(config, withKafka, flink, streaming, json ? OutputFormat.JSON : format)) {
      if (script == null) {
        Prompt.run(session);
        return 0;
      }
      return run(session, Script.split(script));
    }
  }

  /**
   * Hive prints a session id for each statement in its dialect, and has no setting against that.
   */
  private static void silenceHive() {
    System.setErr(
        new PrintStream(System.err, true, UTF_8) {
          @Override
          public void println(@Nullable String line) {
            if (line == null || !line.startsWith("Hive Session ID = ")) {
              super.println(line);
            }
          }
        });
  }

  /**
   * The {@code kafka} section is read only for a statement that needs it, and with it its secrets.
   */
  private Config config() {
    if (option.isAbsent()) {
      System.err.println(
          "There is no "
              + option.file()
              + " here, so the catalogs iceberg, hive and kafka are missing. Name a config with -c.");
      return option.none();
    }
    return ConfigReader.hasLake(option.file()) ? option.read(ConfigPart.LAKE) : option.read();
  }

  private static int run(Session session, List<Script.Statement> script) {
    if (script.isEmpty()) {
      throw LakehopException.usage(
          "There is no statement to run. Try: lakehop sql 'SHOW DATABASES'");
    }
    for (Script.Statement statement : script) {
      try {
        if (!session.run(statement)) {
          session.stopWrites();
          return session.wasStreaming() ? 0 : 1;
        }
      } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
        throw LakehopException.setup(
            (script.size() > 1 ? "In the statement at line " + statement.line() + ": " : "")
                + Session.explain(e),
            e);
      }
    }
    try {
      session.awaitWrites();
    } catch (ExecutionException | InterruptedException e) {
      throw LakehopException.setup(Session.explain(e), e);
    }
    return 0;
  }

  private static String read(@Nullable Path file) {
    String what = file == null ? "Standard input" : file.toString();
    try (InputStream in = file == null ? System.in : Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(LONGEST_SCRIPT + 1);
      if (bytes.length > LONGEST_SCRIPT) {
        throw LakehopException.usage(what + " is larger than 16 MiB. Split it.");
      }
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (IOException e) {
      throw LakehopException.usage(
          what + " can't be read. Check that it exists, is readable and holds UTF-8 text.");
    }
  }
}
