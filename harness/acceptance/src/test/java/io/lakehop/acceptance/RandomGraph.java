package io.lakehop.acceptance;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Seeded random tables with foreign keys between them, and random statements for those. The keys
 * form chains, diamonds and self-references, and each is one that Lakehop must follow without a
 * read. A table named {@code log_*} is meant as a changelog, and one named {@code hidden} to be
 * excluded.
 */
final class RandomGraph {
  private static final List<String> RULES =
      List.of("CASCADE", "CASCADE", "CASCADE", "SET NULL", "SET NULL", "RESTRICT");

  private final Random random;
  private final int values;
  private final List<Table> tables = new ArrayList<>();
  private int names;

  private enum Type {
    INT("INT", "%d"),
    BIG("BIGINT UNSIGNED", "1844674407370955%04d"),
    BINARY("BINARY(4)", "x'%04x0000'"),
    BYTES("VARBINARY(9)", "x'22%04x5c'"),
    UUID("CHAR(36)", "'0a1b2c3d-0000-4000-8000-abcdef%06x'");

    final String sql;
    final String literal;

    Type(String sql, String literal) {
      this.sql = sql;
      this.literal = literal;
    }
  }

  private record Field(String name, Type type) {}

  private record Reference(List<Field> fields, Table parent, List<Field> referred) {}

  private static final class Table {
    final String name;
    final List<Field> key = new ArrayList<>();
    final List<Reference> references = new ArrayList<>();
    final List<String> definitions = new ArrayList<>();
    String value = "v";
    boolean isReferredToByCode;

    Table(String name) {
      this.name = name;
    }
  }

  /** Each column of a key takes so many values. */
  RandomGraph(long seed, int values, boolean withChangelogs) {
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.values = values;
    for (int number = 0, count = random.nextInt(3, 6); number < count; number++) {
      boolean isSpecial = withChangelogs && random.nextInt(3) == 0;
      tables.add(table(!isSpecial ? "t" + number : number == 0 ? "hidden" : "log_" + number));
    }
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private Table table(String name) {
    Table table = new Table(name);
    table.key.add(new Field("id", any(List.of(Type.values()))));
    if (random.nextInt(4) == 0) {
      table.key.add(new Field("part", any(List.of(Type.values()))));
    }
    for (int left = tables.isEmpty() ? 0 : random.nextInt(1, 3); left > 0; left--) {
      Table parent = any(tables);
      refer(
          table,
          parent,
          table.references.isEmpty() && parent.key.size() < 3 && random.nextInt(3) == 0);
    }
    if (!name.equals("hidden") && random.nextInt(4) == 0) {
      refer(table, table, false);
    }
    return table;
  }

  /** An identifying reference is part of the child's key, which an update then moves. */
  private void refer(Table child, Table parent, boolean isIdentifying) {
    boolean isByCode = random.nextInt(5) == 0;
    parent.isReferredToByCode |= isByCode;
    List<Field> referred =
        isByCode ? List.of(new Field("code", Type.INT)) : List.copyOf(parent.key);
    List<Field> fields =
        referred.stream().map(field -> new Field("f" + ++names, field.type)).toList();
    child.references.add(new Reference(fields, parent, referred));
    child.key.addAll(isIdentifying ? fields : List.of());
    child.definitions.add(
        "FOREIGN KEY (%s) REFERENCES %s (%s) ON DELETE %s ON UPDATE %s"
            .formatted(
                list(fields),
                parent.name,
                list(referred),
                isIdentifying ? "CASCADE" : any(RULES),
                isIdentifying ? "CASCADE" : any(RULES)));
  }

  private static String list(List<Field> fields) {
    return fields.stream().map(Field::name).collect(joining(", "));
  }

  List<String> tables() {
    return tables.stream().map(table -> table.name).toList();
  }

  /** Creates the tables, and gives each some rows. */
  List<String> create() {
    List<String> script = new ArrayList<>();
    for (Table table : tables) {
      Stream<String> columns =
          Stream.concat(
                  table.key.stream(),
                  table.references.stream().flatMap(each -> each.fields.stream()))
              .distinct()
              .map(field -> field.name + " " + field.type.sql);
      script.add(
          Stream.of(
                  columns,
                  Stream.of("code INT UNIQUE, v INT, PRIMARY KEY (" + list(table.key) + ")"),
                  table.definitions.stream())
              .flatMap(part -> part)
              .collect(joining(", ", "CREATE TABLE " + table.name + " (", ")")));
      for (int i = 0; i < 2 * values; i++) {
        script.add(insert("INSERT IGNORE", table));
      }
    }
    return script;
  }

  private String value(Type type) {
    String literal = type.literal.formatted(random.nextInt(1, values + 1));
    return type == Type.UUID && random.nextInt(3) == 0 ? literal.toUpperCase(Locale.ROOT) : literal;
  }

  /** A row under some parent row of each reference, if the parent has any. */
  private String insert(String verb, Table table) {
    Map<String, String> cells = new LinkedHashMap<>();
    table.key.forEach(field -> cells.put(field.name, value(field.type)));
    StringBuilder from = new StringBuilder("(SELECT 1) one");
    for (Reference reference : table.references) {
      String alias = "p" + reference.fields.get(0).name;
      String columns = list(reference.referred);
      from.append(
          " LEFT JOIN (SELECT %1$s FROM %2$s ORDER BY CRC32(CONCAT(HEX(id), %3$d)), %1$s LIMIT 1) %4$s ON TRUE"
              .formatted(columns, reference.parent.name, random.nextInt(1000), alias));
      for (int i = 0; i < reference.fields.size(); i++) {
        String parents = alias + "." + reference.referred.get(i).name;
        cells.put(
            reference.fields.get(i).name,
            reference.fields.get(i).type == Type.UUID && random.nextBoolean()
                ? "UPPER(" + parents + ")"
                : parents);
      }
    }
    cells.put(
        "code", random.nextInt(5) == 0 ? "NULL" : Integer.toString(random.nextInt(3 * values)));
    cells.put(table.value, Integer.toString(random.nextInt(100)));
    return "%s INTO %s (%s) SELECT %s FROM %s"
        .formatted(
            verb,
            table.name,
            String.join(", ", cells.keySet()),
            String.join(", ", cells.values()),
            from);
  }

  /** The statements of one transaction or one DDL, some of which the server may refuse. */
  String next(boolean withDdl) {
    Table table = any(tables);
    int choice = random.nextInt(withDdl ? 20 : 18);
    if (choice == 18) {
      return "ALTER TABLE %s ADD c%d %s"
          .formatted(
              table.name,
              ++names,
              any(List.of(
                      "INT NOT NULL DEFAULT 7 AFTER id",
                      "VARCHAR(9) NOT NULL DEFAULT 'dr''aft'",
                      "TEXT"))
                  .replace(
                      "AFTER id",
                      table.key.size() > 1 || table.isReferredToByCode ? "" : "AFTER id"));
    }
    if (choice == 19) {
      String before = table.value;
      table.value = "v" + ++names;
      return "ALTER TABLE %s RENAME COLUMN %s TO %s".formatted(table.name, before, table.value);
    }
    return switch (choice) {
      case 0 -> "SET foreign_key_checks = 0; " + change(table) + "; SET foreign_key_checks = 1";
      // Such a parent's minimal row would not have the value that its children refer to.
      case 1, 2, 3 ->
          table.isReferredToByCode
              ? change(table)
              : "SET binlog_row_image = MINIMAL; "
                  + change(table)
                  + "; SET binlog_row_image = FULL";
      case 4, 5 ->
          "BEGIN; %s; %s; %s; COMMIT"
              .formatted(
                  insert("INSERT IGNORE", table),
                  change(any(tables)),
                  insert("INSERT IGNORE", any(tables)));
      case 6 -> insert("REPLACE", table);
      case 7, 8, 9, 10, 11 -> change(table);
      default ->
          Stream.concat(
                  Stream.of("BEGIN"),
                  Stream.concat(
                      tables.stream().map(each -> insert("INSERT IGNORE", each)),
                      Stream.of("COMMIT")))
              .collect(joining("; "));
    };
  }

  private String change(Table table) {
    Field id = table.key.get(0);
    String where = " WHERE id IN (%s, %s)".formatted(value(id.type), value(id.type));
    Field moved = any(table.key);
    return switch (random.nextInt(7)) {
      case 0, 1, 2 -> "DELETE IGNORE FROM " + table.name + where;
      case 3, 4 ->
          "UPDATE IGNORE %s SET %s = %s%s"
              .formatted(table.name, moved.name, value(moved.type), where);
      case 5 ->
          "UPDATE IGNORE %s SET code = %d%s"
              .formatted(table.name, random.nextInt(3 * values), where);
      default ->
          "UPDATE %s SET %s = %d%s".formatted(table.name, table.value, random.nextInt(100), where);
    };
  }

  /** A case for {@link CasesTest}, in which no table may be read twice. */
  static Case asCase(long seed) {
    RandomGraph graph = new RandomGraph(seed, 6, false);
    String use = "USE case_graph_" + seed + "; ";
    List<Consumer<Database>> steps = new ArrayList<>();
    steps.add(mysql -> mysql.attempt(use + String.join("; ", graph.create())));

    Consumer<Database> step =
        mysql ->
            mysql.attempt(
                use + Stream.generate(() -> graph.next(true)).limit(25).collect(joining("; ")));
    steps.addAll(Collections.nCopies(2, step));
    return new Case("graph_" + seed, "", ".*", Map.of(), List.of(), steps);
  }
}
