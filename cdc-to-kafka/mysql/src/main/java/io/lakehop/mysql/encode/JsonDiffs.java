package io.lakehop.mysql.encode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.lakehop.mysql.binlog.ByteReader;
import io.lakehop.mysql.binlog.RowImage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Applies the differences that MySQL logs under {@code PARTIAL_JSON} to the before image's
 * document, as a replica does. Only the objects and arrays on their paths are parsed.
 */
final class JsonDiffs {
  private static final int REPLACE = 0;
  private static final int INSERT = 1;
  private static final int REMOVE = 2;
  private static final Pattern LEG =
      Pattern.compile(
          "\\.(?<quoted>\"(?:[^\"\\\\]++|\\\\.)*+\")|\\.(?<plain>[^.\\[\"*]++)|\\[(?<index>\\d{1,10})\\]|\\[last(?:-(?<back>\\d{1,10}))?\\]");
  private static final JsonFactory JSON = new JsonFactory();

  /** MySQL orders an object's keys by length, and then by their bytes. */
  private static final Comparator<byte[]> KEY_ORDER =
      Comparator.<byte[]>comparingInt(key -> key.length).thenComparing(Arrays::compareUnsigned);

  private JsonDiffs() {}

  /** A JSON value, which stays in its stored form until a path leads into it. */
  private static final class Node {
    private final BinaryJson.Stored stored;
    private @Nullable SortedMap<byte[], Node> members;
    private @Nullable List<Node> elements;

    Node(BinaryJson.Stored stored) {
      this.stored = stored;
    }

    SortedMap<byte[], Node> members() {
      expect(stored.isObject());
      if (members == null) {
        SortedMap<byte[], Node> all = new TreeMap<>(KEY_ORDER);
        stored.forEach((key, value) -> all.put(key, new Node(value)));
        members = all;
      }
      return members;
    }

    List<Node> elements() {
      expect(stored.isArray());
      if (elements == null) {
        List<Node> all = new ArrayList<>();
        stored.forEach((none, value) -> all.add(new Node(value)));
        elements = all;
      }
      return elements;
    }

    void print(JsonBuffer out) {
      String separator = "";
      if (members != null) {
        out.put('{');
        for (Map.Entry<byte[], Node> member : members.entrySet()) {
          member.getValue().print(out.ascii(separator).string(member.getKey()).ascii(": "));
          separator = ", ";
        }
        out.put('}');
      } else if (elements != null) {
        out.put('[');
        for (Node element : elements) {
          element.print(out.ascii(separator));
          separator = ", ";
        }
        out.put(']');
      } else {
        stored.print(out);
      }
    }
  }

  /**
   * The text of a column's document after an update.
   *
   * @throws UnreadableRow if a difference does not fit the document
   */
  static byte[] apply(RowImage before, RowImage after, int column) {
    expect(!before.isNull(column) && before.length(column) > 0);
    Node root = new Node(BinaryJson.Stored.of(before.event(), before.start(column)));
    byte[] event = after.event();
    ByteReader diffs =
        new ByteReader(event, after.start(column), after.start(column) + after.length(column));
    while (diffs.remaining() > 0) {
      int operation = diffs.smallNumber(1);
      String path = diffs.text(diffs.packedNumber());
      Node value = null;
      if (operation != REMOVE) {
        expect(operation == REPLACE || operation == INSERT);
        int length = diffs.packedNumber();
        value = new Node(BinaryJson.Stored.of(event, diffs.position()));
        diffs.skip(length);
      }
      change(root, path, operation, value);
    }
    JsonBuffer out = new JsonBuffer();
    root.print(out);
    return out.take();
  }

  private static void change(Node root, String path, int operation, @Nullable Node value) {
    expect(path.startsWith("$"));
    Matcher leg = LEG.matcher(path).region(1, path.length());
    Node parent = root;
    for (expect(leg.lookingAt());
        leg.end() < path.length();
        expect(leg.region(leg.end(), path.length()).lookingAt())) {
      parent = child(parent, leg);
    }
    if (operation != INSERT) {
      child(parent, leg);
    }
    if (isMember(leg)) {
      if (value == null) {
        parent.members().remove(key(leg));
      } else {
        expect((parent.members().put(key(leg), value) == null) == (operation == INSERT));
      }
      return;
    }
    List<Node> elements = parent.elements();
    int index = (int) Math.max(0, Math.min(elements.size(), index(leg, elements)));
    if (operation != INSERT) {
      elements.remove(index);
    }
    if (value != null) {
      elements.add(index, value);
    }
  }

  private static Node child(Node parent, Matcher leg) {
    if (isMember(leg)) {
      Node member = parent.members().get(key(leg));
      expect(member != null);
      return requireNonNull(member);
    }
    long index = index(leg, parent.elements());
    expect(index >= 0 && index < parent.elements().size());
    return parent.elements().get((int) index);
  }

  private static boolean isMember(Matcher leg) {
    return leg.group().startsWith(".");
  }

  private static long index(Matcher leg, List<Node> elements) {
    return leg.group("index") != null
        ? Long.parseLong(leg.group("index"))
        : elements.size() - 1L - Long.parseLong(requireNonNullElse(leg.group("back"), "0"));
  }

  private static byte[] key(Matcher leg) {
    if (leg.group("plain") != null) {
      return leg.group("plain").getBytes(UTF_8);
    }
    try (JsonParser parser = JSON.createParser(leg.group("quoted"))) {
      return parser.nextTextValue().getBytes(UTF_8);
    } catch (IOException e) {
      throw misfit();
    }
  }

  private static void expect(boolean fits) {
    if (!fits) {
      throw misfit();
    }
  }

  private static UnreadableRow misfit() {
    return new UnreadableRow("a partial JSON update did not fit the document before it");
  }
}
