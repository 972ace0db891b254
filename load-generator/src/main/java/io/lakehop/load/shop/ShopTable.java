package io.lakehop.load.shop;

import static java.util.stream.Collectors.joining;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * One of the shop's tables. There are no foreign keys.
 *
 * @param number counts the tables of a kind from 1
 */
record ShopTable(Kind kind, int number, boolean isShard) {
  static final ShopTable CUSTOMERS = new ShopTable(Kind.CUSTOMERS, 1, false);
  static final ShopTable PRODUCTS = new ShopTable(Kind.PRODUCTS, 1, false);

  enum Kind {
    CUSTOMERS(
        """
        id BIGINT NOT NULL PRIMARY KEY
        name VARCHAR(80) NOT NULL
        email VARCHAR(120) NOT NULL
        country CHAR(2) NOT NULL
        born_on DATE NULL
        newsletter TINYINT(1) NOT NULL
        loyalty_points INT UNSIGNED NOT NULL
        created_at DATETIME NOT NULL
        """),
    PRODUCTS(
        """
        id BIGINT NOT NULL PRIMARY KEY
        name VARCHAR(80) NOT NULL
        category VARCHAR(40) NOT NULL
        price DECIMAL(8,2) NOT NULL
        weight_kg DOUBLE NOT NULL
        stock INT NOT NULL
        description TEXT NULL
        """),
    ORDERS(
        """
        id BIGINT NOT NULL PRIMARY KEY
        customer_id BIGINT NOT NULL
        product_id BIGINT NOT NULL
        status ENUM('placed','paid','shipped','delivered','returned','cancelled') NOT NULL
        quantity SMALLINT NOT NULL
        amount DECIMAL(10,2) NOT NULL
        shipping_address VARCHAR(160) NOT NULL
        note VARCHAR(200) NULL
        created_at DATETIME NOT NULL
        updated_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3)
        """);

    private final String definitions;
    private final String columnNames;

    Kind(String definitions) {
      this.definitions = definitions;
      this.columnNames =
          definitions.lines().map(line -> line.split(" ", 2)[0]).collect(joining(", "));
    }
  }

  String sqlName() {
    return kind.name().toLowerCase(Locale.ROOT) + (number == 1 && !isShard ? "" : "_" + number);
  }

  /** The CREATE TABLE statement, whose one parameter is the table's comment. */
  String create(ShopShape shape) {
    return "CREATE TABLE %s (%s) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COMMENT=?"
        .formatted(sqlName(), String.join(", ", columns(shape.isWide())));
  }

  /** The start of an INSERT. It names the columns, so it works after a column is added. */
  String insertInto() {
    return "INSERT INTO " + sqlName() + " (" + kind.columnNames + ") VALUES ";
  }

  /** The schema that {@code load changes} announces for an orders table. It fits wide rows too. */
  TableSchema schema(TableName name) {
    List<Column> columns = new ArrayList<>();
    for (String definition : columns(true)) {
      String[] words = definition.toLowerCase(Locale.ROOT).split(" ", 3);
      String mysqlType = words[1].startsWith("enum") ? "varchar(9)" : words[1];
      ValueType type =
          switch (mysqlType) {
            case "bigint" -> ValueType.of(ValueType.Kind.LONG);
            case "smallint" -> ValueType.of(ValueType.Kind.INT);
            case "decimal(10,2)" -> ValueType.decimal(10, 2);
            case "datetime" -> ValueType.of(ValueType.Kind.TIMESTAMP);
            case "timestamp(3)" -> ValueType.of(ValueType.Kind.TIMESTAMPTZ);
            default -> ValueType.of(ValueType.Kind.STRING);
          };
      String charset = type.kind() == ValueType.Kind.STRING ? "utf8mb4" : null;
      columns.add(new Column(columns.size() + 1, words[0], type, mysqlType, charset, List.of()));
    }
    return new TableSchema(name, 1, List.copyOf(columns), List.of("id"), 0);
  }

  private List<String> columns(boolean wide) {
    String note = "note VARCHAR(200)";
    return kind.definitions.replace(note, wide ? "note MEDIUMTEXT" : note).lines().toList();
  }
}
