package io.lakehop.load.events;

import io.lakehop.load.shop.ShopRows;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.List;
import java.util.Locale;
import java.util.random.RandomGenerator;

/** Formats events. All text comes from fixed lists, and none needs escaping. */
final class EventText {
  private static final int USERS = 1_000_000;
  private static final int COURSES = 100;
  private static final int DEVICES = 3;
  private static final int PRODUCTS = 10_000;
  private static final int ONE_DIRECT_VISIT_IN = 5;
  private static final List<String> REFERRERS = List.of("ad", "email", "search", "social");
  private static final DateTimeFormatter MILLISECONDS =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

  private EventText() {}

  static void appendClick(StringBuilder text, RandomGenerator random, long millis) {
    text.append(1 + random.nextInt(USERS)).append('\t');
    text.append(random.nextInt(COURSES)).append('\t');
    text.append(random.nextInt(DEVICES)).append('\t');
    text.append(millis);
  }

  /** A product has the same category and price in every view. */
  static void appendProductView(StringBuilder text, RandomGenerator random, long millis) {
    int product = 1 + random.nextInt(PRODUCTS);
    int cents = 100 + product * 7_919 % 49_900;
    text.append("{\"user_id\":").append(1 + random.nextInt(USERS));
    text.append(",\"product_id\":").append(product);
    text.append(",\"category\":\"")
        .append(ShopRows.CATEGORIES.get(product % ShopRows.CATEGORIES.size()));
    text.append("\",\"price\":").append(cents / 100);
    text.append('.').append(cents / 10 % 10).append(cents % 10);
    text.append(",\"referrer\":");
    if (random.nextInt(ONE_DIRECT_VISIT_IN) == 0) {
      text.append("null");
    } else {
      text.append('"').append(REFERRERS.get(random.nextInt(REFERRERS.size()))).append('"');
    }
    text.append(",\"viewed_at\":\"");
    MILLISECONDS.formatTo(Instant.ofEpochMilli(millis), text);
    text.append("\"}");
  }
}
