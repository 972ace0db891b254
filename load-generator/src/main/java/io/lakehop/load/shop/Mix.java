package io.lakehop.load.shop;

import io.lakehop.model.error.LakehopException;
import io.lakehop.model.position.Operation;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The shares of inserts, updates and deletes. They are weights, and need not add up to 100. */
public record Mix(int inserts, int updates, int deletes) {
  public static final Mix DEFAULT = new Mix(30, 60, 10);

  private static final Pattern FORM = Pattern.compile("(\\d{1,9}):(\\d{1,9}):(\\d{1,9})");

  public Mix {
    if (inserts < 0 || updates < 0 || deletes < 0 || (inserts | updates | deletes) == 0) {
      throw LakehopException.usage(
          "The mix %d:%d:%d needs one share above 0, and none below."
              .formatted(inserts, updates, deletes));
    }
  }

  public static Mix parse(String text) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      throw LakehopException.usage(
          "'%s' is not a mix. Write the shares of inserts, updates and deletes, such as 30:60:10."
              .formatted(text));
    }
    return new Mix(
        Integer.parseInt(form.group(1)),
        Integer.parseInt(form.group(2)),
        Integer.parseInt(form.group(3)));
  }

  Operation draw(RandomGenerator random) {
    long drawn = random.nextLong((long) inserts + updates + deletes);
    if (drawn < inserts) {
      return Operation.INSERT;
    }
    return drawn - inserts < updates ? Operation.UPDATE : Operation.DELETE;
  }
}
