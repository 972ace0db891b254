package io.lakehop.model.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Expands references to environment variables and files. {@code $$} escapes one. */
record Substitution(Path folder, Map<String, String> environment) {
  private static final Pattern REFERENCE = Pattern.compile("\\$(\\$?)\\{([^}$]*)}");

  String apply(String text) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(1).isEmpty()
                        ? resolve(found.group(2))
                        : found.group().substring(1)));
  }

  private String resolve(String reference) {
    if (reference.startsWith("file:")) {
      return contentOf(path(reference.substring("file:".length()).strip()));
    }
    String value = environment.get(reference.strip());
    if (value == null) {
      throw new IllegalArgumentException(
          "the environment variable "
              + reference
              + " is not set. Export it, or write the value here.");
    }
    return value;
  }

  /** Resolves a path against the config file's folder, and {@code ~/} against the home folder. */
  Path path(String text) {
    Path path =
        text.startsWith("~/")
            ? Path.of(System.getProperty("user.home"), text.substring(2))
            : folder.resolve(text);
    return path.normalize();
  }

  private static String contentOf(Path file) {
    try {
      return Files.readString(file).replaceAll("\\A\uFEFF|[\\r\\n]+\\z", "");
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "can't read " + file + ". Check that it exists, is readable and holds UTF-8 text.", e);
    }
  }
}
