package io.lakehop.model.config;

import io.lakehop.model.error.LakehopException;
import io.lakehop.model.text.Spelling;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * A YAML mapping or value, with its place in the file for messages.
 *
 * <p>Values are taken as the text that was typed, so YAML never turns a password such as {@code
 * 0123} or a column named {@code no} into something else. A message quotes a value only when a
 * parser that was handed in does so, which keeps secrets out of them.
 */
record Section(Path file, Substitution substitution, String path, int line, @Nullable Node node) {
  private static final int LONGEST_PATH = 500;
  private static final Pattern URI_SCHEME = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]+)(:.*)");

  boolean isPresent() {
    return node != null && !node.getTag().equals(Tag.NULL);
  }

  /** Whether the key is in the file, even with no value. */
  boolean isWritten() {
    return node != null;
  }

  boolean isMapping() {
    return node instanceof MappingNode;
  }

  /** Refuses unknown keys. Letter case is ignored, and {@code _} equals {@code -}. */
  Section allowing(String... known) {
    List<String> keys = List.of(known);
    Set<String> seen = new HashSet<>();
    for (Map.Entry<String, Section> entry : entries().entrySet()) {
      String key = normal(entry.getKey());
      if (!keys.contains(key)) {
        throw entry.getValue().error("unknown key. " + Spelling.advice(key, keys));
      }
      if (!seen.add(key)) {
        throw entry.getValue().error("this key appears twice. Remove one.");
      }
    }
    return this;
  }

  Section get(String key) {
    return entries().entrySet().stream()
        .filter(entry -> normal(entry.getKey()).equals(key))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElseGet(() -> child(key, line, null));
  }

  /** A key's value, or else the one that it has in a section of defaults. */
  Section get(String key, Section defaults) {
    return get(key).isWritten() || !defaults.get(key).isWritten() ? get(key) : defaults.get(key);
  }

  Map<String, Section> entries() {
    Map<String, Section> entries = new LinkedHashMap<>();
    for (Map.Entry<String, Section> entry : tuples()) {
      if (entries.put(entry.getKey(), entry.getValue()) != null) {
        throw entry.getValue().error("this key appears twice. Remove one.");
      }
    }
    return entries;
  }

  private List<Map.Entry<String, Section>> tuples() {
    List<Map.Entry<String, Section>> tuples = new ArrayList<>();
    if (!isPresent()) {
      return tuples;
    }
    if (!(node instanceof MappingNode mapping)) {
      throw error("expected `key: value` lines here, with a space after each colon.");
    }
    for (NodeTuple tuple : mapping.getValue()) {
      if (!(tuple.getKeyNode() instanceof ScalarNode key)) {
        throw error("a key here is not plain text. Put it in quotes.");
      }
      int keyLine = key.getStartMark().getLine() + 1;
      if (key.isPlain() && key.getValue().contains(":")) {
        throw child(key.getValue().split(":", 2)[0], keyLine, null)
            .error("put a space after the colon.");
      }
      tuples.add(Map.entry(key.getValue(), child(key.getValue(), keyLine, tuple.getValueNode())));
    }
    return tuples;
  }

  /** Reads properties for a library, joining nested keys with dots. */
  Map<String, String> properties() {
    if (path.length() > LONGEST_PATH) {
      throw error("this is nested too deeply, or refers to itself. Write each key with dots.");
    }
    Map<String, String> properties = new HashMap<>();
    for (Map.Entry<String, Section> entry : entries().entrySet()) {
      String key = entry.getKey();
      Section value = entry.getValue();
      if (value.isMapping()) {
        value.properties().forEach((inner, text) -> properties.put(key + "." + inner, text));
      } else {
        properties.put(key, value.rawText());
      }
    }
    return properties;
  }

  /** The value exactly as typed, and empty if there is none. */
  String rawText() {
    if (node == null) {
      return "";
    }
    if (!(node instanceof ScalarNode scalar)) {
      throw error("expected a single value. If it starts with [ or {, put it in quotes.");
    }
    return checked(substitution::apply, scalar.getValue());
  }

  Section required(String example) {
    if (!isPresent()) {
      throw error("this is missing. Add it, for example `" + example + "`.");
    }
    return this;
  }

  <T> T value(Function<String, T> parser) {
    return checked(parser, rawText().strip());
  }

  <T> @Nullable T valueOrNull(Function<String, T> parser) {
    return isPresent() ? value(parser) : null;
  }

  <T> T value(Function<String, T> parser, T fallback) {
    return isPresent() ? value(parser) : fallback;
  }

  /**
   * Reads a list, or one value with commas. YAML cuts {@code [bucket(16, id)]} at its comma, so
   * items are joined again until their brackets close.
   */
  <T> @Nullable List<T> list(Function<String, T> parser) {
    if (!isPresent()) {
      return null;
    }
    List<String> parts =
        node instanceof SequenceNode sequence
            ? sequence.getValue().stream().map(this::item).map(Section::rawText).toList()
            : List.of(rawText().split(","));
    List<String> items = new ArrayList<>();
    for (String part : parts) {
      int last = items.size() - 1;
      if (last >= 0 && items.get(last).lastIndexOf('(') > items.get(last).lastIndexOf(')')) {
        items.set(last, items.get(last) + ", " + part.strip());
      } else if (!part.isBlank()) {
        items.add(part.strip());
      }
    }
    return items.stream().map(item -> checked(parser, item)).toList();
  }

  <T> List<T> listOrEmpty(Function<String, T> parser) {
    return Objects.requireNonNullElse(list(parser), List.of());
  }

  /** Reads a mapping of names to single values, in order. */
  <T> List<T> pairs(BiFunction<String, String, T> parser) {
    return pairs(parser, (name, value) -> parser.apply(name, value.rawText()));
  }

  /**
   * Reads a mapping of names to single values or further mappings, in order. YAML cuts {@code
   * {price: decimal(10,2)}} at its comma, so a value takes in the keys after it until its brackets
   * close.
   */
  <T> List<T> pairs(
      BiFunction<String, String, T> ofText, BiFunction<String, Section, T> ofMapping) {
    List<T> pairs = new ArrayList<>();
    Deque<Map.Entry<String, Section>> left = new ArrayDeque<>(tuples());
    while (!left.isEmpty()) {
      Map.Entry<String, Section> pair = left.remove();
      Section value = pair.getValue();
      if (value.isMapping()) {
        pairs.add(value.checked(name -> ofMapping.apply(name, value), pair.getKey()));
        continue;
      }
      StringBuilder text = new StringBuilder(value.rawText().strip());
      while (isOpen(text) && !left.isEmpty() && !left.element().getValue().isPresent()) {
        text.append(", ").append(left.remove().getKey());
      }
      pairs.add(value.checked(whole -> ofText.apply(pair.getKey(), whole), text.toString()));
    }
    return List.copyOf(pairs);
  }

  private static boolean isOpen(CharSequence text) {
    return text.chars().map(c -> c == '(' || c == '<' ? 1 : c == ')' || c == '>' ? -1 : 0).sum()
        > 0;
  }

  <T> T checked(Function<String, T> parser, String text) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw error(String.valueOf(e.getMessage()));
    }
  }

  LakehopException error(String problem) {
    String where = file + (line > 0 ? " line " + line : "") + (path.isEmpty() ? "" : ", " + path);
    return LakehopException.usage(where + ": " + problem);
  }

  /** The file that a value names. A relative path starts at the config file's folder. */
  Path resolve(String text) {
    return substitution.path(text);
  }

  private Section item(Node item) {
    return new Section(file, substitution, path, item.getStartMark().getLine() + 1, item);
  }

  private Section child(String key, int childLine, @Nullable Node value) {
    return new Section(
        file, substitution, path.isEmpty() ? key : path + "." + key, childLine, value);
  }

  static String normal(String key) {
    return key.toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The URI of a warehouse, which may be given as a local path. */
  String location(String place) {
    Matcher uri = URI_SCHEME.matcher(place);
    return uri.matches()
        ? uri.group(1).toLowerCase(Locale.ROOT) + uri.group(2)
        : "file:" + resolve(place);
  }
}
