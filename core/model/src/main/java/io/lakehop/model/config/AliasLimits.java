package io.lakehop.model.config;

import io.lakehop.model.error.LakehopException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionEndEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.Parser;

/**
 * Enforces a YAML file's size and depth limits as if each alias were written out. A few lines of
 * nested aliases can stand for billions of values, so it counts the parser's events before any
 * alias is followed or merged.
 */
final class AliasLimits implements Parser {
  /** The characters charged for the separators around each value. */
  private static final int PUNCTUATION = 4;

  private final Path file;
  private final Parser parser;
  private final Map<String, Extent> anchors = new HashMap<>();
  private final Deque<Extent> open = new ArrayDeque<>();
  private long characters;

  /** A value's size with its aliases written out. It is complete once the value is closed. */
  private static final class Extent {
    private final long start;
    private long characters;
    private int depth;
    private boolean isClosed;

    Extent(long start) {
      this.start = start;
    }
  }

  AliasLimits(Path file, Parser parser) {
    this.file = file;
    this.parser = parser;
  }

  @Override
  public boolean checkEvent(Event.ID id) {
    return parser.checkEvent(id);
  }

  @Override
  public Event peekEvent() {
    return parser.peekEvent();
  }

  @Override
  public Event getEvent() {
    Event event = parser.getEvent();
    if (event instanceof AliasEvent alias) {
      follow(alias);
    } else if (event instanceof ScalarEvent scalar) {
      begin(scalar);
      characters += scalar.getValue().length();
      end();
    } else if (event instanceof CollectionStartEvent collection) {
      begin(collection);
    } else if (event instanceof CollectionEndEvent) {
      end();
    }
    return event;
  }

  private void begin(NodeEvent event) {
    Extent value = new Extent(characters);
    characters += PUNCTUATION;
    open.push(value);
    if (event.getAnchor() != null) {
      anchors.put(event.getAnchor(), value);
    }
  }

  private void end() {
    Extent value = open.pop();
    value.characters = characters - value.start;
    value.isClosed = true;
    addToParent(value);
  }

  private void addToParent(Extent value) {
    Extent parent = open.peek();
    if (parent != null) {
      parent.depth = Math.max(parent.depth, value.depth + 1);
    }
  }

  private void follow(AliasEvent alias) {
    Extent value = anchors.get(alias.getAnchor());
    if (value == null) {
      // This may be a password that starts with a star. The composer reports the error.
      return;
    }
    if (!value.isClosed) {
      throw refusal(
          alias, "this alias stands inside the value that it refers to, which has no end");
    }
    characters += value.characters;
    addToParent(value);
    if (characters > YamlFile.MAX_CHARACTERS) {
      throw refusal(
          alias, "with its aliases written out, the file would have over 3 million characters");
    }
    if (open.size() + value.depth > YamlFile.MAX_DEPTH) {
      throw refusal(
          alias,
          "with its aliases written out, the file would be nested over %d deep"
              .formatted(YamlFile.MAX_DEPTH));
    }
  }

  private LakehopException refusal(AliasEvent alias, String reason) {
    return LakehopException.usage(
        "%s line %d: %s. Let aliases refer to values that hold fewer aliases, or none."
            .formatted(file, alias.getStartMark().getLine() + 1, reason));
  }
}
