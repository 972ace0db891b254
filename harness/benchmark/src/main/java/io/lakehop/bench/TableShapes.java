package io.lakehop.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** Loads and updates tables of other shapes than the orders, from which their values are made. */
record TableShapes(Trial trial) {
  private static final String REST =
      "quantity SMALLINT, amount DECIMAL(10, 2), address VARCHAR(160), created_at DATETIME";
  private static final String OF_REST = "quantity, amount, shipping_address, created_at";
  private static final int WIDTH = 200;

  /** A table that has one row for so many orders. */
  private record Shape(String title, int ordersPerRow, String columns, String values) {}

  private static final List<Shape> SHAPES =
      List.of(
          new Shape("An integer key", 1, "id BIGINT PRIMARY KEY", "id"),
          new Shape("A random text key", 1, "id CHAR(32) PRIMARY KEY", "MD5(id)"),
          new Shape(
              "A text key with a common prefix",
              1,
              "id VARCHAR(40) PRIMARY KEY",
              "CONCAT('customer-order-', id)"),
          new Shape(
              "A composite key",
              1,
              "customer BIGINT, id BIGINT, PRIMARY KEY (customer, id)",
              "customer_id, id"),
          new Shape(
              "Legacy character sets",
              1,
              "id BIGINT PRIMARY KEY, west VARCHAR(60) CHARACTER SET latin1, china VARCHAR(60) CHARACTER SET gbk, japan VARCHAR(60) CHARACTER SET sjis",
              "id, CONCAT('Größe ', id), CONCAT('北京市朝阳区', id), CONCAT('東京都しぶや', id)"),
          new Shape(
              "JSON and blobs of 1 kB each",
              10,
              "id BIGINT PRIMARY KEY, document JSON, picture BLOB",
              "id, JSON_OBJECT('id', id, 'lines', JSON_ARRAY(REPEAT(shipping_address, 20), note)), REPEAT(UNHEX(SHA2(id, 512)), 16)"),
          new Shape(
              WIDTH + " columns",
              20,
              "id BIGINT PRIMARY KEY, " + wide("c%d BIGINT", "c%d VARCHAR(16)"),
              "id, " + wide("customer_id * %d", "CONCAT(status, MOD(product_id + %d, 9999))")));

  private static String wide(String number, String text) {
    return IntStream.range(5, WIDTH)
        .mapToObj(
            column -> (column % 2 == 0 ? number : text).replace("%d", Integer.toString(column)))
        .collect(joining(", "));
  }

  void measure() throws IOException, SQLException {
    trial.fill("shapes", 1, trial.env.sizes.rows());

    for (Shape shape : SHAPES) {
      String name = "shape_" + SHAPES.indexOf(shape);
      int rows = Math.max(1, trial.env.sizes.rows() / shape.ordersPerRow);
      trial.execute(
          "SET sql_log_bin = 0",
          "CREATE DATABASE " + name + " CHARACTER SET utf8mb4",
          "CREATE TABLE %s.orders (%s, %s)".formatted(name, shape.columns, REST),
          "INSERT INTO %s.orders SELECT %s, %s FROM shapes.orders WHERE id <= %s"
              .formatted(name, shape.values, OF_REST, rows));
      TrialPipeline pipeline = new TrialPipeline(trial.env, name, name, "");
      trial.add(
          "%s: a load of %,d rows".formatted(shape.title, rows), pipeline.catchUp().wall(), "s");
      trial.execute(
          "UPDATE %s.orders SET quantity = quantity + 1 WHERE CRC32(id) %% 4 = 0".formatted(name));
      trial.add(shape.title + ": a quarter of them updated", pipeline.catchUp().wall(), "s");
      if (shape.equals(SHAPES.get(0))) {
        trial.add(
            "A run with nothing to do, which each of these includes",
            pipeline.catchUp().wall(),
            "s");
      }
      pipeline.run("verify");
    }
  }
}
