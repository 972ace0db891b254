package io.lakehop.model.text;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests what a mistyped name was meant to be. */
public final class Spelling {
  private static final int MOST_LISTED = 20;

  private static final LevenshteinDistance EDITS = new LevenshteinDistance(2);

  private Spelling() {}

  public static boolean isNear(String typed, String word) {
    return EDITS.apply(typed, word) >= 0;
  }

  /** A sentence that names the nearest known word, or lists the words if none is near. */
  public static String advice(String typed, Collection<String> known) {

    Function<String, Integer> distance =
        word -> EDITS.apply(typed.toLowerCase(Locale.ROOT), word.toLowerCase(Locale.ROOT));
    return known.stream()
        .filter(word -> distance.apply(word) >= 0)
        .min(Comparator.comparing(distance))
        .map(word -> "Did you mean " + word + "?")
        .orElseGet(
            () ->
                "Use one of: "
                    + known.stream().limit(MOST_LISTED).collect(Collectors.joining(", "))
                    + (known.size() > MOST_LISTED ? ", ..." : "."));
  }
}
