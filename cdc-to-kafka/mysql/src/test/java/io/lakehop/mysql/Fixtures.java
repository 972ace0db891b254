package io.lakehop.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Comments;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableTraits;
import io.lakehop.mysql.mask.HashKey;
import io.lakehop.mysql.schema.MySqlType;
import io.lakehop.mysql.schema.SchemaMapping;
import io.lakehop.mysql.schema.TableDefinition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Configs and table definitions for tests, from short texts. */
public final class Fixtures {
  public static final TableName TABLE = new TableName("db", "t");

  public static final HashKey HASH_KEY = new HashKey(config("").requireMysql());

  private static final Pattern COLUMN = Pattern.compile("(\\S+) (.+?)(?: charset (\\w+))?");

  private Fixtures() {}

  /** A config in which {@link #TABLE} has these options, such as {@code key: [id]}. */
  public static Config config(String tableOptions) {
    return config("host: 127.0.0.1, user: cdc, hash-key: 0123456789abcdef", tableOptions);
  }

  public static Config config(String mysqlSettings, String tableOptions) {
    try {
      Path file = Files.createTempFile("lakehop", ".yaml");
      try {
        Files.writeString(
            file,
            "{name: test, mysql: {tables: ['*.*'], %s}, tables: {db.t: {%s}}}"
                .formatted(mysqlSettings, tableOptions));
        return ConfigReader.read(file, ConfigPart.MYSQL);
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads a text such as {@code name varchar(9) charset latin1}. Text is utf8mb4 by default. */
  public static Column column(String text) {
    Matcher parts = COLUMN.matcher(text);
    assertThat(parts.matches()).as(text).isTrue();
    boolean isText = parts.group(2).matches("(\\w*(char|text)|enum|set)\\b.*");
    String charset = isText ? Objects.requireNonNullElse(parts.group(3), "utf8mb4") : null;
    return MySqlType.column(parts.group(1), parts.group(2), charset).orElseThrow();
  }

  /**
   * Reads columns such as {@code *id int; name text}, where a star marks a column of the key. Their
   * ids count from 1.
   */
  public static TableSchema schema(String columns) {
    List<Column> all = new ArrayList<>();
    List<String> key = new ArrayList<>();
    for (String text : columns.split("; ")) {
      Column column = column(text.replaceFirst("^\\*", "")).withId(all.size() + 1);
      all.add(column);
      if (text.startsWith("*")) {
        key.add(column.name());
      }
    }
    return new TableSchema(TABLE, 1, all, key, 0);
  }

  /** The schema that is sent for these columns, under these options. */
  public static TableSchema schema(String columns, String tableOptions) {
    return definition(columns, tableOptions).schema();
  }

  /** An InnoDB table whose starred columns are its primary key. Any other may hold NULL. */
  public static TableDefinition definition(String columns, String tableOptions) {
    TableSchema whole = schema(columns);
    TableTraits traits =
        new TableTraits(
            TABLE,
            "utf8mb4",
            whole.key().isEmpty() ? "" : TableTraits.PRIMARY,
            whole.key(),
            List.of(),
            List.of(),
            List.of(),
            "innodb",
            true,
            false,
            null,
            Comments.NONE);
    return SchemaMapping.configure(
        config(tableOptions), whole, traits, Map.of(), List.of(whole.key()));
  }

  /** The reverse of {@link #schema(String)}. */
  public static String print(TableSchema schema) {
    return schema.columns().stream()
        .map(
            column ->
                (schema.key().contains(column.name()) ? "*" : "")
                    + column.name()
                    + " "
                    + column.mysqlType()
                    + (column.charset() == null || column.charset().equals("utf8mb4")
                        ? ""
                        : " charset " + column.charset()))
        .collect(Collectors.joining("; "));
  }
}
