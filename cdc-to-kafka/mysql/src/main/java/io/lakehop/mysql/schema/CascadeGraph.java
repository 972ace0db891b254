package io.lakehop.mysql.schema;

import io.lakehop.model.schema.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Tells which tables foreign keys change when a parent's row changes, since the binlog omits
 * cascaded changes. Parents count even if they are not mirrored, and cascades are followed to their
 * end. Foreign keys come from SHOW CREATE TABLE, because MariaDB's {@code information_schema} hides
 * them from a user who only has SELECT.
 */
public final class CascadeGraph {
  private static final String NAME = "`(?:[^`]|``)+`";
  private static final String ACTION = "(CASCADE|SET NULL|SET DEFAULT|RESTRICT|NO ACTION)";
  private static final Pattern IDENTIFIER = Pattern.compile(NAME);
  private static final Pattern FOREIGN_KEY =
      Pattern.compile(
          "^ +CONSTRAINT N FOREIGN KEY \\((L)\\) REFERENCES (N(?:\\.N)?) \\((L)\\)"
                  .replaceAll("\\bL\\b", "N(?:, ?N)*")
                  .replaceAll("\\bN\\b", NAME)
              + ("(?: ON DELETE " + ACTION + ")?(?: ON UPDATE " + ACTION + ")?"),
          Pattern.MULTILINE);

  private static final Pattern SYSTEM_VERSIONED =
      Pattern.compile("^\\).* WITH SYSTEM VERSIONING", Pattern.MULTILINE);

  private final Catalog catalog;
  private final Map<TableName, List<ForeignKey>> byParent = new HashMap<>();
  private final Map<TableName, List<ForeignKey>> byChild = new HashMap<>();
  private final Map<TableName, Reach> reaches = new HashMap<>();
  private final Set<TableName> unseen = new TreeSet<>();
  private final Set<TableName> versioned = new HashSet<>();

  /** What the graph asks of the server. {@link InformationSchema} answers it. */
  public interface Catalog {
    TableName fold(TableName name);

    Optional<String> createStatement(TableName table);

    List<String> columnNames(TableName table);

    String account();
  }

  private record ForeignKey(
      TableName child,
      TableName parent,
      List<String> childColumns,
      List<String> parentColumns,
      String onDelete,
      String onUpdate) {}

  /**
   * The tables that a change to a parent cascades to.
   *
   * @param onUpdate by the position of the changed column, which is -1 if it can't be seen
   */
  public record Reach(Set<TableName> onDelete, Map<Integer, Set<TableName>> onUpdate) {
    private static final Reach NOTHING = new Reach(Set.of(), Map.of());

    public boolean isSomething() {
      return !onDelete.isEmpty() || !onUpdate.isEmpty();
    }

    public Set<TableName> onAnyChange() {
      Set<TableName> all = new TreeSet<>(onDelete);
      onUpdate.values().forEach(all::addAll);
      return all;
    }
  }

  public CascadeGraph(Catalog catalog, Collection<TableName> captured) {
    this(catalog, captured, Map.of(), Set.of());
  }

  /** The graph after DDL. Only the foreign keys from or to the changed tables are read again. */
  public CascadeGraph after(Predicate<TableName> changed, Collection<TableName> captured) {
    Map<TableName, List<ForeignKey>> known = new HashMap<>(byChild);
    known.keySet().removeIf(changed.or(unseen::contains));
    known.values().removeIf(keys -> keys.stream().map(ForeignKey::parent).anyMatch(changed));
    return new CascadeGraph(
        catalog,
        captured,
        known,
        versioned.stream().filter(known::containsKey).collect(Collectors.toSet()));
  }

  private CascadeGraph(
      Catalog catalog,
      Collection<TableName> captured,
      Map<TableName, List<ForeignKey>> known,
      Set<TableName> knownVersioned) {
    this.catalog = catalog;
    versioned.addAll(knownVersioned);
    Deque<TableName> children = new ArrayDeque<>(captured);
    while (!children.isEmpty()) {
      TableName child = catalog.fold(children.pop());
      if (!byChild.containsKey(child)) {
        List<ForeignKey> keys =
            Objects.requireNonNullElseGet(known.get(child), () -> readKeysOf(child));
        byChild.put(child, keys);
        for (ForeignKey key : keys) {
          children.add(key.parent);
          byParent.computeIfAbsent(key.parent, none -> new ArrayList<>()).add(key);
        }
      }
    }
    byParent.keySet().forEach(parent -> reaches.put(parent, follow(parent)));
  }

  public Reach from(TableName parent) {
    return reaches.getOrDefault(catalog.fold(parent), Reach.NOTHING);
  }

  /** Why the cascades into a table are unknown, if the user may not see one of its ancestors. */
  public Optional<String> problem(TableName table) {
    return unseen.stream()
        .filter(parent -> from(parent).onAnyChange().contains(catalog.fold(table)))
        .findFirst()
        .map(
            parent ->
                "Changes cascade to it from %s, whose own foreign keys Lakehop may not see, so it can't tell when they do. Run: GRANT SELECT ON %s TO %s;"
                    .formatted(parent, parent.quoted(), catalog.account()));
  }

  public Set<TableName> parents() {
    return new TreeSet<>(reaches.keySet());
  }

  private List<ForeignKey> readKeysOf(TableName child) {
    List<ForeignKey> keys = new ArrayList<>();
    Optional<String> definition = catalog.createStatement(child);
    if (definition.isEmpty()) {
      unseen.add(child);
    } else if (SYSTEM_VERSIONED.matcher(definition.get()).find()) {
      versioned.add(child);
    }
    Matcher key = FOREIGN_KEY.matcher(definition.orElse(""));
    while (key.find()) {
      String onDelete = Objects.requireNonNullElse(key.group(4), "");
      String onUpdate = Objects.requireNonNullElse(key.group(5), "");
      if (changesRows(onDelete) || changesRows(onUpdate)) {
        List<String> name = identifiers(key.group(2));
        String database = name.size() == 1 ? child.database() : name.get(0);
        TableName parent = catalog.fold(new TableName(database, name.get(name.size() - 1)));
        keys.add(
            new ForeignKey(
                child, parent, columns(key.group(1)), columns(key.group(3)), onDelete, onUpdate));
      }
    }
    return keys;
  }

  private Reach follow(TableName parent) {
    Set<ForeignKey> updated = new HashSet<>();
    Set<ForeignKey> deleted = new HashSet<>();
    followDelete(parent, deleted, updated);
    deleted.addAll(updated);
    Map<Integer, Set<TableName>> onUpdate = new HashMap<>();
    List<String> columns = lowerCase(catalog.columnNames(parent));
    for (ForeignKey key : keysTo(parent)) {
      for (String column : key.parentColumns) {
        Set<ForeignKey> reached = new HashSet<>();
        followUpdate(parent, List.of(column), reached);
        if (!reached.isEmpty()) {
          onUpdate
              .computeIfAbsent(columns.indexOf(column), none -> new TreeSet<>())
              .addAll(children(reached));
        }
      }
    }
    // A system-versioned table logs its deletes as updates of a hidden column.
    if (versioned.contains(parent) && !deleted.isEmpty()) {
      onUpdate.computeIfAbsent(-1, none -> new TreeSet<>()).addAll(children(deleted));
    }
    return new Reach(children(deleted), onUpdate);
  }

  private void followDelete(TableName parent, Set<ForeignKey> deleted, Set<ForeignKey> updated) {
    for (ForeignKey key : keysTo(parent)) {
      if (changesRows(key.onDelete) && deleted.add(key)) {
        if (key.onDelete.equals("CASCADE")) {
          followDelete(key.child, deleted, updated);
        } else {
          followUpdate(key.child, key.childColumns, updated);
        }
      }
    }
  }

  private void followUpdate(TableName parent, List<String> changed, Set<ForeignKey> updated) {
    for (ForeignKey key : keysTo(parent)) {
      if (changesRows(key.onUpdate)
          && !Collections.disjoint(changed, key.parentColumns)
          && updated.add(key)) {
        followUpdate(key.child, key.childColumns, updated);
      }
    }
  }

  private List<ForeignKey> keysTo(TableName parent) {
    return byParent.getOrDefault(parent, List.of());
  }

  private static Set<TableName> children(Set<ForeignKey> keys) {
    return keys.stream().map(ForeignKey::child).collect(Collectors.toCollection(TreeSet::new));
  }

  private static boolean changesRows(String action) {
    return action.equals("CASCADE") || action.startsWith("SET");
  }

  private static List<String> columns(String list) {
    return lowerCase(identifiers(list));
  }

  private static List<String> lowerCase(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
  }

  private static List<String> identifiers(String list) {
    return IDENTIFIER
        .matcher(list)
        .results()
        .map(found -> found.group().substring(1, found.group().length() - 1).replace("``", "`"))
        .toList();
  }
}
