package io.lakehop.lake.decode;

import static java.util.Objects.requireNonNull;

import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.SourceChange;
import io.lakehop.lake.format.Struct;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.schema.ValueType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out a stream's next {@link StreamShape} from the config, the shape that its table has, and
 * some changes.
 */
public final class ShapeLearner {
  private final StreamConfig stream;
  private final @Nullable StreamShape stored;
  private final List<Draft> drafts = new ArrayList<>();
  private final Set<String> taken;
  private List<String> key;
  private @Nullable Struct layout;
  private @Nullable Draft[] byField = {};
  private long rows;

  /**
   * A column so far. {@code candidates} has the inferred types that hold its values, if those came
   * with none.
   */
  private static final class Draft {
    final StreamColumn was;
    final boolean isDeclared;
    final List<ValueType> candidates = new ArrayList<>();
    @Nullable ValueType type;
    final boolean isNew;

    Draft(StreamColumn was, boolean isDeclared, boolean isNew) {
      this.was = was;
      this.isDeclared = isDeclared;
      this.isNew = isNew;
      this.type = isNew ? null : was.type();
      int from = isNew ? 0 : ColumnTypes.INFERRED.indexOf(was.type());
      if (!isDeclared && from >= 0) {
        candidates.addAll(ColumnTypes.INFERRED.subList(from, ColumnTypes.INFERRED.size()));
      }
    }

    void see(@Nullable ValueType given, @Nullable Object value) {
      if (given != null) {
        type = type == null ? given : ColumnTypes.after(type, isDeclared, given);
        candidates.clear();
      } else if (value != null && value != Struct.UNSENT && !candidates.isEmpty()) {
        candidates.removeIf(candidate -> !ColumnTypes.holds(candidate, value));
        type = candidates.get(0);
      } else if (value != null
          && value != Struct.UNSENT
          && type != null
          && !isDeclared
          && !ColumnTypes.holds(type, value)) {
        type = ValueType.of(ValueType.Kind.STRING);
      }
    }
  }

  /** {@code stored} is null for a new table. */
  public ShapeLearner(StreamConfig stream, @Nullable StreamShape stored) {
    this.stream = stream;
    this.stored = stored;
    this.taken = new HashSet<>(stream.landing().addedColumns());
    List<StreamColumn> known =
        stored == null || !stream.followsRecords() ? List.of() : stored.columns();
    for (StreamColumn column : stream.columns()) {
      ValueType widest =
          known.stream()
              .filter(old -> old.name().equalsIgnoreCase(column.name()))
              .map(StreamColumn::type)
              .filter(column.type()::widensTo)
              .findFirst()
              .orElse(column.type());
      add(new Draft(column.withType(widest), true, false));
    }
    known.stream()
        .filter(
            column ->
                column.field().isPresent()
                    && !taken.contains(column.name().toLowerCase(Locale.ROOT)))
        .filter(
            column ->
                stream.columns().stream()
                    .noneMatch(declared -> declared.field().equals(column.field())))
        .forEach(column -> add(new Draft(column, false, false)));
    List<String> declaredKey = StreamShape.declared(stream).key();
    this.key = declaredKey.isEmpty() && stored != null ? stored.key() : declaredKey;
  }

  private void add(Draft draft) {
    drafts.add(draft);
    taken.add(draft.was.name().toLowerCase(Locale.ROOT));
  }

  /** How many rows it has seen. */
  public long rows() {
    return rows;
  }

  public void see(SourceChange change) throws BadRecord {
    Struct row = change.row();
    if (row == null) {
      return;
    }
    if (key.isEmpty() && stream.landing() == StreamConfig.Landing.MIRROR) {
      key = change.key();
    }
    if (stream.followsRecords()) {
      if (layout == null || !row.hasLayoutOf(layout)) {
        match(row);
      }
      for (int field = 0; field < row.size(); field++) {
        Draft draft = byField[field];
        if (draft != null) {
          draft.see(
              draft.isDeclared && stream.landing() != StreamConfig.Landing.MIRROR
                  ? null
                  : row.type(field),
              row.raw(field));
        }
      }
    }
    rows += change.after() == null && row.size() <= Math.max(1, change.key().size()) ? 0 : 1;
  }

  private void match(Struct row) throws BadRecord {
    List<Draft> inValue =
        drafts.stream()
            .filter(draft -> draft.was.origin().part() == StreamColumn.Part.VALUE)
            .toList();
    int[] found =
        row.find(inValue.stream().map(draft -> draft.was.origin().path().get(0)).toList());
    Set<Integer> claimed = IntStream.of(found).boxed().collect(Collectors.toSet());
    byField = new Draft[row.size()];
    for (int i = 0; i < found.length; i++) {
      if (found[i] >= 0 && inValue.get(i).was.field().isPresent()) {
        byField[found[i]] = inValue.get(i);
      }
    }
    Set<String> added = new HashSet<>();
    for (int field = 0; field < row.size() && drafts.size() < StreamShape.MOST_LEARNED; field++) {
      String name = row.name(field);
      if (!claimed.contains(field) && RowBinder.mayBeColumn(name) && added.add(name)) {
        Draft draft =
            new Draft(
                new StreamColumn(name, ColumnTypes.INFERRED.get(0), StreamColumn.Form.USUAL)
                    .named(freeName(name)),
                false,
                true);
        add(draft);
        byField[field] = draft;
      }
    }
    layout = row;
  }

  private String freeName(String wanted) {
    String name = wanted;
    while (name.isBlank() || taken.contains(name.toLowerCase(Locale.ROOT))) {
      name += "_";
    }
    return name;
  }

  /** A column whose values were all null and had no type is left out. */
  public StreamShape shape() {
    List<StreamColumn> columns =
        drafts.stream().filter(draft -> draft.type != null).map(this::columnOf).toList();
    List<String> keyColumns = key.stream().map(name -> nameOf(name, columns)).toList();
    StreamShape same = new StreamShape(stored == null ? 1 : stored.version(), columns, keyColumns);
    return stored == null
            || stream.landing() != StreamConfig.Landing.MIRROR
            || same.schema(stream).equals(stored.schema(stream))
        ? same
        : new StreamShape(same.version() + 1, columns, keyColumns);
  }

  /**
   * Appended rows are never rewritten, so a column whose type changes goes on under a new name,
   * such as {@code price_v2}.
   */
  private StreamColumn columnOf(Draft draft) {
    StreamColumn column = draft.was.withType(requireNonNull(draft.type));
    if (draft.isNew
        || column.equals(draft.was)
        || stream.landing() == StreamConfig.Landing.MIRROR) {
      return column;
    }
    String field = column.field().orElseThrow();
    Matcher suffix =
        Pattern.compile(Pattern.quote(field) + "_v(\\d{1,9})_*").matcher(column.name());
    return column.named(
        freeName(field + "_v" + (suffix.matches() ? Integer.parseInt(suffix.group(1)) + 1 : 2)));
  }

  /** The column that a key's name stands for: its own, or else its field's. */
  private static String nameOf(String name, List<StreamColumn> columns) {
    return Stream.<Predicate<StreamColumn>>of(
            column -> column.name().equals(name),
            column -> column.field().filter(name::equalsIgnoreCase).isPresent(),
            column -> column.name().equalsIgnoreCase(name))
        .flatMap(test -> columns.stream().filter(test))
        .map(StreamColumn::name)
        .findFirst()
        .orElse(name);
  }
}
