package io.lakehop.mysql.recorded;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.encode.ServerText;
import io.lakehop.mysql.schema.MySqlType;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a server logged and answered for one SQL script. {@link Recorder} makes it.
 *
 * @param name the product's folder and the script's name, such as {@code mysql/types}
 * @param events the binlog, as a replica receives it
 */
record Recording(String name, List<byte[]> events, Facts facts) {
  static final ObjectMapper JSON = new ObjectMapper();
  static final String DATABASE = "recorded";

  private static final Pattern LONG_RUN = Pattern.compile("(.)\\1{59,}+");
  private static final Pattern SHORTENED = Pattern.compile("<(\\d+) (.)>");

  /**
   * What the server itself said, which the tests take as the truth.
   *
   * @param gtids all that it had logged when the script ended
   * @param answers its rows for each query about characters and labels, by the query's hash
   */
  record Facts(
      String version,
      BinlogPosition start,
      BinlogPosition end,
      long startMillis,
      long endMillis,
      String gtids,
      List<Table> tables,
      Map<String, List<String>> answers) {}

  /**
   * A table when the script ended.
   *
   * @param columns the name, type and character set of each, as {@code information_schema} has them
   * @param rows the cells of a SELECT: in hex for a binary column, and else as text
   */
  record Table(
      String name,
      List<String> key,
      int hiddenColumns,
      List<List<String>> columns,
      List<List<String>> rows) {
    TableSchema schema() {
      return new TableSchema(
          new TableName(DATABASE, name),
          1,
          columns.stream()
              .map(each -> MySqlType.column(each.get(0), each.get(1), each.get(2)).orElseThrow())
              .toList(),
          key,
          hiddenColumns);
    }

    @Override
    public String toString() {
      return name;
    }
  }

  static List<Recording> all() {
    try (Stream<Path> files = Files.walk(folder())) {
      return files
          .filter(file -> file.toString().endsWith(".binlog"))
          .sorted()
          .map(
              file ->
                  load(
                      file.getParent().getFileName()
                          + "/"
                          + file.getFileName().toString().replace(".binlog", "")))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Recording load(String name) {
    try {
      ByteBuffer binlog =
          ByteBuffer.wrap(Files.readAllBytes(folder().resolve(name + ".binlog")))
              .order(ByteOrder.LITTLE_ENDIAN);
      List<byte[]> events = new ArrayList<>();
      while (binlog.hasRemaining()) {
        byte[] event = new byte[binlog.getInt(binlog.position() + 9)];
        binlog.get(event);
        events.add(event);
      }
      return new Recording(
          name, events, JSON.readValue(folder().resolve(name + ".json").toFile(), Facts.class));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes the two files, with one line of JSON for each column and each row. */
  void save(Path folder) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    try (OutputStream binlog = Files.newOutputStream(folder.resolve(name + ".binlog"))) {
      for (byte[] event : events) {
        binlog.write(event);
      }
    }
    Files.writeString(
        folder.resolve(name + ".json"),
        JSON.writeValueAsString(facts)
                .replaceAll("(?<=[\\[,])(?=\\[(\"|null))", "\n  ")
                .replaceAll("(?=\\{\"name\":|\"(columns|rows|answers)\":)", "\n")
            + "\n");
  }

  static Path folder() {
    try {
      return Path.of(Recording.class.getResource("/recorded").toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The lines of the script that begin with {@code -->}, which say what a listener must hear. */
  List<String> expectedTrace() {
    try {
      return Files.readAllLines(folder().resolve(Path.of(name).getFileName() + ".sql")).stream()
          .filter(line -> line.startsWith("--> "))
          .map(line -> line.substring(4))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes a long run of one character as {@code <70000 a>}, which keeps the files small. */
  static String shorten(String text) {
    return LONG_RUN
        .matcher(text)
        .replaceAll(
            run ->
                Matcher.quoteReplacement(
                    "<%d %s>"
                        .formatted(run.group().length() / run.group(1).length(), run.group(1))));
  }

  static String expand(String text) {
    return SHORTENED
        .matcher(text)
        .replaceAll(
            run -> Matcher.quoteReplacement(run.group(2).repeat(Integer.parseInt(run.group(1)))));
  }

  /** Answers from the recording. A query that it lacks goes to {@code server}, and is added. */
  ServerText serverText(Function<String, List<MySqlSession.Row>> server) {
    Function<String, List<MySqlSession.Row>> query =
        sql ->
            facts
                .answers
                .computeIfAbsent(
                    Integer.toHexString(sql.hashCode()),
                    hash -> server.apply(sql).stream().map(Recording::join).toList())
                .stream()
                .map(
                    row ->
                        new MySqlSession.Row(
                            Stream.of(row.split("\\|", -1)).map(Optional::of).toList()))
                .toList();
    return new ServerText(query, query);
  }

  ServerText serverText() {
    return serverText(
        sql -> {
          throw new AssertionError("Record " + name + " again. It has no answer to: " + sql);
        });
  }

  private static String join(MySqlSession.Row row) {
    return row.cells().stream().map(cell -> cell.orElse("")).collect(Collectors.joining("|"));
  }

  @Override
  public String toString() {
    return name;
  }
}
