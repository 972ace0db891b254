package io.lakehop.mysql.ddl;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableTraits;
import io.lakehop.mysql.binlog.SqlMode;
import io.lakehop.mysql.ddl.ColumnSpec.Attribute;
import io.lakehop.mysql.schema.DefinitionComparison;
import io.lakehop.mysql.schema.MySqlType;
import io.lakehop.mysql.schema.TableDefinition;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Computes a table's definition after an ALTER TABLE. Like the server, it first drops and changes
 * the existing columns all at once, and then places columns in the order of the clauses.
 */
public final class Alteration {
  /** A stand-in, since an excluded column's type is neither stored nor needed. */
  private static final String EXCLUDED_TYPE = "blob";

  private final TableSchema schema;
  private final TableTraits traits;
  private final List<Clause> clauses;
  private final Session session;
  private final boolean strict;
  private final List<Slot> slots = new ArrayList<>();
  private final Map<String, Slot> before = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, String> defaults = new HashMap<>();
  private String charset;
  private String keyIndex;
  private boolean changesRows;
  private boolean retypes;

  /**
   * The table after the statement.
   *
   * @param whole the schema before column rules are applied; it has no key if the key is unknown
   * @param formerNames the old name of each surviving column, by its new name
   * @param expressions for each column, the quoted names in its default or generating expression
   * @param defaults the value that each added column has in the existing rows, as a query prints it
   * @param changesRows whether rows may now differ in any other way, and need a new snapshot
   * @param reordersKey whether keys may now sort in another order
   */
  public record Result(
      TableSchema whole,
      TableTraits traits,
      Map<String, String> formerNames,
      Map<String, String> expressions,
      Map<String, String> defaults,
      boolean changesRows,
      boolean reordersKey) {}

  /** The settings of the session that ran it. The time zone is empty if no time was converted. */
  public record Session(SqlMode mode, String timeZone) {}

  /** A column of the table being built. An added column has no former name. */
  private static final class Slot {
    final @Nullable String formerName;
    final Set<Attribute> attributes = EnumSet.noneOf(Attribute.class);
    Column column;
    List<String> mentions = List.of();
    boolean reordered;
    boolean recomputed;

    Slot(@Nullable String formerName, Column column) {
      this.formerName = formerName;
      this.column = column;
    }

    String name() {
      return column.name();
    }
  }

  private Alteration(TableDefinition table, List<Clause> clauses, Session session) {
    this.schema = table.schema();
    this.traits = table.traits();
    this.clauses = clauses;
    this.session = session;
    this.strict = session.mode().has(SqlMode.Flag.STRICT);
    this.charset = traits.defaultCharset();
    this.keyIndex = traits.keyIndex();
  }

  /** Empty if the clauses don't fit the table, or if what they do is not certain. */
  public static Optional<Result> apply(
      TableDefinition table, List<Clause> clauses, Session session) {
    try {
      return Optional.of(new Alteration(table, clauses, session).apply());
    } catch (Tokens.Unreadable e) {
      return Optional.empty();
    }
  }

  private Result apply() {
    schema.sourceNames().forEach(this::addExisting);
    all(Clause.Charset.class).forEach(clause -> charset = clause.name());
    if (all(Clause.Charset.class).anyMatch(Clause.Charset::converts)) {
      convert();
    }
    clauses.forEach(this::changeInPlace);
    clauses.forEach(this::place);
    all(Clause.SetDefault.class).forEach(this::setDefault);
    List<String> key = key();
    changesRows |=
        TableCopy.mayChangeValues(new TableDefinition(schema, traits), clauses, retypes, session);
    List<Slot> kept = slots.stream().filter(slot -> slot.formerName != null).toList();
    if (slots.stream().map(slot -> slot.name().toLowerCase(Locale.ROOT)).distinct().count()
        < slots.size()) {
      throw new Tokens.Unreadable();
    }
    return new Result(
        new TableSchema(
            schema.table(),
            1,
            slots.stream().map(slot -> slot.column).toList(),
            key,
            schema.hiddenColumns()),
        new TableTraits(
            schema.table(),
            charset,
            keyIndex,
            having(Attribute.NOT_NULL),
            having(Attribute.GENERATED),
            having(Attribute.AUTO_INCREMENT),
            slots.stream().filter(slot -> slot.recomputed).map(Slot::name).toList(),
            all(Clause.Engine.class)
                .map(Clause.Engine::name)
                .reduce(traits.engine(), (last, next) -> next),
            TableCopy.staysInPlace(traits, clauses) && having(Attribute.GENERATED).isEmpty(),
            false,
            traits.where(),
            traits.comments()),
        kept.stream()
            .collect(Collectors.toMap(Slot::name, slot -> requireNonNull(slot.formerName))),
        slots.stream().collect(Collectors.toMap(Slot::name, Alteration::expression)),
        Map.copyOf(defaults),
        changesRows,
        kept.stream().anyMatch(slot -> slot.reordered && schema.key().contains(slot.formerName)));
  }

  private <T extends Clause> Stream<T> all(Class<T> kind) {
    return clauses.stream().filter(kind::isInstance).map(kind::cast);
  }

  private List<String> having(Attribute attribute) {
    return slots.stream()
        .filter(slot -> slot.attributes.contains(attribute))
        .map(Slot::name)
        .toList();
  }

  private static String expression(Slot slot) {
    return slot.mentions.stream()
        .map(token -> TableName.quote(Tokens.unquoted(token)))
        .collect(Collectors.joining(" "));
  }

  private void addExisting(String name) {
    Optional<Column> sent = schema.column(name);
    String type = sent.map(Column::mysqlType).orElse(EXCLUDED_TYPE);
    Slot slot = new Slot(name, column(name, type, sent.map(Column::charset).orElse(null)));
    if (traits.notNull().contains(name)) {
      slot.attributes.add(Attribute.NOT_NULL);
    }
    if (traits.generated().contains(name)) {
      slot.attributes.add(Attribute.GENERATED);
    }
    if (traits.autoIncrement().contains(name)) {
      slot.attributes.add(Attribute.AUTO_INCREMENT);
    }
    slot.recomputed = traits.recomputed().contains(name);
    slots.add(slot);
    before.put(name, slot);
  }

  private static Column column(String name, String type, @Nullable String textCharset) {
    return MySqlType.column(name, type, textCharset).orElseThrow(Tokens.Unreadable::new);
  }

  /** Gives up if the statement also defines a column, since servers differ on converting that. */
  private void convert() {
    if (all(Clause.Add.class).findAny().isPresent()
        || all(Clause.Change.class).findAny().isPresent()
        || all(Clause.Charset.class).map(Clause.Charset::name).distinct().count() > 1) {
      throw new Tokens.Unreadable();
    }
    for (Slot slot : slots) {
      if (slot.column.charset() != null) {
        // MariaDB does not convert an ENUM or SET label, but reinterprets its bytes.
        boolean keepsBytes =
            charset.equals(slot.column.charset())
                || (charset.equals("utf8mb4") && slot.column.charset().equals("utf8mb3"));
        if (!keepsBytes && !isAscii(slot.column)) {
          throw new Tokens.Unreadable();
        }
        retype(slot, checked(column(slot.name(), slot.column.mysqlType(), charset)));
      }
    }
  }

  private void changeInPlace(Clause clause) {
    if (clause instanceof Clause.Drop drop) {
      existing(drop.name(), drop.ifExists()).ifPresent(slots::remove);
    } else if (clause instanceof Clause.RenameColumn rename) {
      existing(rename.name(), rename.ifExists())
          .ifPresent(
              slot ->
                  slot.column =
                      column(rename.newName(), slot.column.mysqlType(), slot.column.charset()));
    } else if (clause instanceof Clause.Change change) {
      existing(change.name(), change.ifExists()).ifPresent(slot -> redefine(slot, change.column()));
    } else if (clause instanceof Clause.DropIndex index
        && index.name().equalsIgnoreCase(traits.keyIndex())) {
      keyIndex = "";
    } else if (clause instanceof Clause.DropConstraint unique
        && unique.name().equalsIgnoreCase(traits.keyIndex())) {
      keyIndex = "";
    } else if (clause instanceof Clause.RenameIndex index
        && index.name().equalsIgnoreCase(traits.keyIndex())) {
      keyIndex = index.newName();
    }
    changesRows |= clause instanceof Clause.DropRows;
  }

  private Optional<Slot> existing(String name, boolean mayLack) {
    Slot slot = before.get(name);
    if (slot == null ? !mayLack || isAdded(name) : !slots.contains(slot)) {
      throw new Tokens.Unreadable();
    }
    return Optional.ofNullable(slot);
  }

  private boolean isAdded(String name) {
    return all(Clause.Add.class).anyMatch(add -> add.column().name().equalsIgnoreCase(name));
  }

  private void redefine(Slot slot, ColumnSpec spec) {
    Column column = column(spec);
    boolean losesNulls =
        spec.has(Attribute.NOT_NULL)
            && !slot.attributes.contains(Attribute.NOT_NULL)
            && (!strict || MySqlType.of(column).family() == MySqlType.Family.TIMESTAMP);
    boolean numbered =
        spec.has(Attribute.AUTO_INCREMENT) && !slot.attributes.contains(Attribute.AUTO_INCREMENT);
    changesRows |= losesNulls || numbered || spec.has(Attribute.GENERATED);
    retypes |= !slot.attributes.equals(spec.attributes());
    slot.recomputed = spec.has(Attribute.GENERATED);
    retype(slot, column);
    slot.attributes.clear();
    slot.attributes.addAll(spec.attributes());
    slot.mentions = spec.mentions();
  }

  /** Even a type that keeps a column's values can change their hashes, or a generated column. */
  private void retype(Slot slot, Column column) {
    Optional<Column> sent = schema.column(requireNonNull(slot.formerName));
    // Collations are not tracked, so any redefinition of a text column may have changed one.
    if (column.charset() != null || !DefinitionComparison.haveSameType(slot.column, column)) {
      retypes = true;
      changesRows |= !traits.generated().isEmpty() || TypeWidening.mayMergeLabels(column);
    }
    if (!DefinitionComparison.haveSameType(slot.column, column)) {
      changesRows |=
          sent.filter(
                  old ->
                      old.mask() == Mask.HASH
                          || old.type().kind() != slot.column.type().kind()
                          || (old.mask() == null && !TypeWidening.keepsValues(slot.column, column)))
              .isPresent();
    }
    slot.reordered |= column.charset() != null || !TypeWidening.keepsValues(slot.column, column);
    slot.column = column;
  }

  private Column column(ColumnSpec spec) {
    if (session.mode().mariaDb() && spec.type().equals("json")) {
      return column(spec.name(), "longtext", "utf8mb4");
    }
    boolean isText = MySqlType.of(column(spec.name(), spec.type(), null)).family().hasCharset();
    String textCharset = isText ? Objects.requireNonNullElse(spec.charset(), charset) : null;
    return checked(column(spec.name(), spec.type(), textCharset));
  }

  /** Gives up on labels that are not ASCII, unless the character set is sure to hold them. */
  private static Column checked(Column column) {
    boolean isUnicode = String.valueOf(column.charset()).startsWith("utf8");
    if (!isUnicode && !isAscii(column)) {
      throw new Tokens.Unreadable();
    }
    return column;
  }

  private static boolean isAscii(Column column) {
    return column.mysqlType().chars().allMatch(c -> c < 128);
  }

  /** Servers differ on whether SET DEFAULT takes the old or the new name, so both match. */
  private void setDefault(Clause.SetDefault clause) {
    for (Slot slot : slots) {
      if (clause.name().equalsIgnoreCase(slot.name())
          || clause.name().equalsIgnoreCase(slot.formerName)) {
        changesRows |= slot.formerName == null;
        slot.mentions = Stream.concat(slot.mentions.stream(), clause.mentions().stream()).toList();
      }
    }
  }

  private void place(Clause clause) {
    if (clause instanceof Clause.Change change
        && change.column().after() != null
        && before.containsKey(change.name())) {
      Slot slot = requireNonNull(before.get(change.name()));
      slots.remove(slot);
      insert(slot, change.column().after());
    } else if (clause instanceof Clause.Add add && isNew(add)) {
      ColumnSpec spec = add.column();
      Slot slot = new Slot(null, column(spec));
      slot.attributes.addAll(spec.attributes());
      slot.mentions = spec.mentions();
      slot.recomputed = spec.has(Attribute.GENERATED);
      if (!spec.attributes().isEmpty()) {
        ConstantDefault.of(spec, slot.column).ifPresent(value -> defaults.put(spec.name(), value));
        changesRows |= !defaults.containsKey(spec.name());
      }
      insert(slot, spec.after());
    }
  }

  /** Gives up on IF NOT EXISTS for a name that the same statement removes or introduces. */
  private boolean isNew(Clause.Add add) {
    String name = add.column().name();
    if (add.ifNew() && before.containsKey(name) != find(name).isPresent()) {
      throw new Tokens.Unreadable();
    }
    return !add.ifNew() || !before.containsKey(name);
  }

  private void insert(Slot slot, @Nullable String after) {
    int place = slots.size();
    if (after != null) {
      place =
          after.isEmpty() ? 0 : 1 + slots.indexOf(find(after).orElseThrow(Tokens.Unreadable::new));
    }
    slots.add(place, slot);
  }

  private Optional<Slot> find(String name) {
    return slots.stream().filter(slot -> slot.name().equalsIgnoreCase(name)).findFirst();
  }

  private List<String> key() {
    List<Slot> key = schema.key().stream().map(name -> requireNonNull(before.get(name))).toList();
    Optional<Clause.PrimaryKey> primary = all(Clause.PrimaryKey.class).findFirst();
    if (primary.isPresent()) {
      keyIndex = TableTraits.PRIMARY;
      key =
          primary.get().columns().stream()
              .map(name -> find(name).orElseThrow(Tokens.Unreadable::new))
              .toList();
      key.forEach(
          slot ->
              changesRows |=
                  slot.attributes.add(Attribute.NOT_NULL) && (!strict || slot.formerName == null));
    } else if (keyIndex.isEmpty() || !slots.containsAll(key)) {
      keyIndex = "";
      return List.of();
    }
    if (keyIndex.equals(TableTraits.PRIMARY)) {
      key.forEach(slot -> slot.attributes.add(Attribute.NOT_NULL));
    }
    return key.stream().map(Slot::name).toList();
  }
}
