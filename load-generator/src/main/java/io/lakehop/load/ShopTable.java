package io.lakehop.load;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;

/**
 * One of the shop's tables. There are no foreign keys.
 *
 * @param number counts the tables of a kind from 1
 */
record ShopTable(Kind kind, int number) {
  static final ShopTable CUSTOMERS = new ShopTable(Kind.CUSTOMERS, 1);
  static final ShopTable PRODUCTS = new ShopTable(Kind.PRODUCTS, 1);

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

    Kind(String lines) {
      List<String> columns = lines.lines().toList();
      this.definitions = String.join(", ", columns);
      this.columnNames = columns.stream().map(line -> line.split(" ", 2)[0]).collect(joining(", "));
    }
  }

  String sqlName() {
    return kind.name().toLowerCase(Locale.ROOT) + (number == 1 ? "" : "_" + number);
  }

  /** Takes the table's comment as its one parameter. */
  String create(Shape shape) {
    return "CREATE TABLE %s (%s) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COMMENT=?"
        .formatted(
            sqlName(),
            shape.isWide()
                ? kind.definitions.replace("note VARCHAR(200)", "note MEDIUMTEXT")
                : kind.definitions);
  }

  /** Names the columns, so that it still works after someone has added one. */
  String insertInto() {
    return "INSERT INTO " + sqlName() + " (" + kind.columnNames + ") VALUES ";
  }
}
