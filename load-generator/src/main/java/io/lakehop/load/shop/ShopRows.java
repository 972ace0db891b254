package io.lakehop.load.shop;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The shop's data, as SQL. A new row depends only on the seed, its id and the ids it may refer to,
 * so any thread can make any row, in any run.
 *
 * <p>Values go into the SQL as literals, so that a batch is one string. All text comes from the
 * lists here, and none holds a quote or a backslash.
 */
public record ShopRows(long seed, ShopShape shape) {
  private static final LocalDateTime FIRST_DAY = LocalDate.of(2025, 1, 6).atStartOfDay();
  private static final int WEEK_SECONDS = 7 * 24 * 3600;
  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  private static final List<String> GIVEN_NAMES =
      split("Amara|Björn|Chloé|Dmitri|Elif|Farid|Grace|Haruto|Inês|Jamal|Kavya|Łucja|Mateo|美玲");
  private static final List<String> FAMILY_NAMES =
      split("Okafor|Lindqvist|Dubois|Volkov|Yılmaz|Haddad|Miller|Sato|Pereira|Nguyễn|Rao|García");
  private static final List<String> COUNTRIES = split("BR|CN|DE|FR|GB|IN|JP|NG|PL|SE|TR|US");
  private static final List<String> STREETS =
      split("Harbour Road|Mill Lane|Rue des Écoles|Lindenstraße|Station Square|Orchard Avenue");
  private static final List<String> TOWNS =
      split("Eastbridge|Port Alder|São Bento|Kleinwalde|Lakeside Heights|North Fenwick|Villeneuve");
  private static final List<String> MATERIALS = split("Bamboo|Copper|Linen|Oak|Steel|Stone|Wool");
  private static final List<String> THINGS = split("basket|bench|bowl|kettle|lamp|rug|shelf|tray");
  public static final List<String> CATEGORIES = split("bath|garden|kitchen|living|office|outdoor");
  private static final List<String> STATUSES =
      split("placed|placed|paid|paid|shipped|shipped|delivered|delivered|returned|cancelled");
  private static final List<String> NOTES =
      List.of(
          "Please leave it with the neighbours if nobody is at home",
          "A birthday present 🎁, so no invoice in the parcel",
          "Ring twice; the side door is behind the bicycle shed",
          "Deliver after 17:00 on weekdays, or on Saturday morning");

  /** The highest ids that an order may refer to. */
  record References(long customers, long products) {}

  /** Appends a row in parentheses, with its values in the order of the table's columns. */
  StringBuilder appendRow(StringBuilder sql, ShopTable table, long id, References references) {
    sql.append('(').append(id);
    for (Object value :
        switch (table.kind()) {
          case CUSTOMERS -> customer(id, random(table.sqlName(), id));
          case PRODUCTS -> product(random(table.sqlName(), id));
          case ORDERS -> order(table, id, references).sql();
        }) {
      sql.append(',').append(value);
    }
    return sql.append(')');
  }

  /** An UPDATE's SET list. One column always gets a new value, so the row really changes. */
  String assignments(ShopTable table, RandomGenerator random, boolean onTheClock) {
    return switch (table.kind()) {
      case CUSTOMERS ->
          "loyalty_points = loyalty_points + %s, newsletter = %s"
              .formatted(random.nextInt(1, 50), random.nextInt(2));
      case PRODUCTS ->
          "stock = IF(stock > 0, stock - 1, 500), price = " + money(priceInCents(random));
      case ORDERS ->
          "status = %s, note = %s, updated_at = %s"
              .formatted(
                  text(pick(STATUSES, random)),
                  text(note(random)),
                  onTheClock
                      ? "GREATEST(NOW(3), updated_at + INTERVAL 1000 MICROSECOND)"
                      : "updated_at + INTERVAL "
                          + random.nextLong(1, 60_000) * 1000
                          + " MICROSECOND");
    };
  }

  /** A random generator for one purpose at one position, independent of all others. */
  RandomGenerator random(String purpose, long position) {
    long ofSeed = new SplittableRandom(seed).nextLong();
    return new SplittableRandom(
        new SplittableRandom(ofSeed + purpose.hashCode()).nextLong() + position);
  }

  private static List<Object> customer(long id, RandomGenerator random) {
    return List.of(
        text(pick(GIVEN_NAMES, random) + " " + pick(FAMILY_NAMES, random)),
        text("customer" + id + "@example.com"),
        text(pick(COUNTRIES, random)),
        random.nextInt(4) == 0
            ? "NULL"
            : text(LocalDate.of(1950, 1, 1).plusDays(random.nextInt(20_000)).toString()),
        random.nextInt(2),
        random.nextInt(2_000),
        text(SECONDS.format(FIRST_DAY.minusSeconds(random.nextInt(1, 100 * WEEK_SECONDS)))));
  }

  private static List<Object> product(RandomGenerator random) {
    String name = pick(MATERIALS, random) + " " + pick(THINGS, random);
    return List.of(
        text(name),
        text(pick(CATEGORIES, random)),
        money(priceInCents(random)),
        BigDecimal.valueOf(random.nextInt(50, 20_000), 3),
        random.nextInt(500),
        random.nextInt(5) == 0 ? "NULL" : text(name + ", made in " + pick(TOWNS, random) + "."));
  }

  Order order(ShopTable table, long id, References references) {
    RandomGenerator random = random(table.sqlName(), id);
    int quantity = random.nextInt(1, 6);
    String createdAt = SECONDS.format(FIRST_DAY.plusSeconds(random.nextInt(WEEK_SECONDS)));
    return new Order(
        1 + random.nextLong(Math.max(1, references.customers())),
        1 + random.nextLong(Math.max(1, references.products())),
        pick(STATUSES, random),
        quantity,
        money(quantity * priceInCents(random)),
        address(random),
        note(random),
        createdAt,
        createdAt + "." + random.nextInt(100, 1000));
  }

  Order updated(Order order, RandomGenerator random) {
    return order.with(pick(STATUSES, random), note(random));
  }

  private static String address(RandomGenerator random) {
    String street = random.nextInt(1, 300) + " " + pick(STREETS, random);
    String town = random.nextInt(10_000, 100_000) + " " + pick(TOWNS, random);
    return String.join(", ", pick(FAMILY_NAMES, random), street, town, pick(COUNTRIES, random));
  }

  /** A wide order's note is words and numbers, which compress about as well as prose. */
  private @Nullable String note(RandomGenerator random) {
    if (!shape.isWide()) {
      return random.nextInt(5) < 2 ? pick(NOTES, random) : null;
    }
    StringBuilder note = new StringBuilder();
    while (note.length() < shape.noteLength()) {
      note.append(pick(MATERIALS, random))
          .append(' ')
          .append(pick(THINGS, random))
          .append(' ')
          .append(Integer.toHexString(random.nextInt()))
          .append(", ");
    }
    return note.substring(0, shape.noteLength());
  }

  private static int priceInCents(RandomGenerator random) {
    return random.nextInt(199, 20_000);
  }

  private static BigDecimal money(int cents) {
    return BigDecimal.valueOf(cents, 2);
  }

  static String text(@Nullable String value) {
    return value == null ? "NULL" : "'" + value + "'";
  }

  private static String pick(List<String> choices, RandomGenerator random) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static List<String> split(String choices) {
    return List.of(choices.split("\\|", -1));
  }
}
