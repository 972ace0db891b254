package io.lakehop.cdc.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.ForeignKey;
import io.lakehop.model.state.ForeignKey.Equality;
import io.lakehop.model.state.OwedWork;
import io.lakehop.mysql.encode.RowCells;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The columns of a foreign key, by id, under which a row index lists a child's rows. */
public record IndexedKey(List<Integer> columns, List<Equality> equalities) {
  /** The schema must have the key's columns. */
  public static IndexedKey of(ForeignKey key, TableSchema child) {
    return new IndexedKey(
        key.columns().stream().map(name -> child.column(name).orElseThrow().id()).toList(),
        key.parts().stream().map(ForeignKey.Part::equality).toList());
  }

  /** Stays the same for as long as the terms do. */
  public String name() {
    return columns + "" + equalities;
  }

  /**
   * The index's term for the columns' cells, which is the same for all values that are known to be
   * equal. It is null if one is NULL, and {@link #unusual} if equality is not known.
   */
  public byte @Nullable [] term(String[] cells) {
    StringBuilder term = new StringBuilder();
    boolean isUsual = true;
    for (int i = 0; i < cells.length; i++) {
      if (cells[i].equals(RowCells.NULL)) {
        return null;
      }
      Equality equality = equalities.get(i);
      isUsual &= equality == Equality.EXACT || isPlain(cells[i]);
      term.append(columns.get(i).intValue())
          .append(equality.name().charAt(0))
          .append(equality == Equality.CASELESS_TEXT ? cells[i].toLowerCase(Locale.ROOT) : cells[i])
          .append(',');
    }
    return isUsual ? term.toString().getBytes(UTF_8) : unusual();
  }

  /** The term of all rows whose text may equal other text, as an accent or a trailing space can. */
  public byte[] unusual() {
    return name().getBytes(UTF_8);
  }

  /**
   * Whether a lookup would no longer find some of its rows, once those with this value have
   * another.
   */
  public boolean mayMiss(OwedWork.Lookup lookup, String[] value) {
    boolean sharesAColumn = false;
    for (int i = 0; i < value.length; i++) {
      int at = lookup.columns().indexOf(columns.get(i));
      String asked = at < 0 ? value[i] : lookup.values().get(at);
      if (!asked.equalsIgnoreCase(value[i]) && isPlain(asked)) {
        return false;
      }
      sharesAColumn |= at >= 0;
    }
    return sharesAColumn;
  }

  public boolean isUnusual(byte[] term) {
    return term[0] == '[';
  }

  boolean hasText() {
    return equalities.stream().anyMatch(equality -> equality != Equality.EXACT);
  }

  private static boolean isPlain(String json) {
    for (int at = 0; at < json.length(); at++) {
      char next = json.charAt(at);
      if (next < ' ' || next > '~' || (next == '\\' && "\"\\".indexOf(json.charAt(++at)) < 0)) {
        return false;
      }
    }
    return !json.endsWith(" \"");
  }
}
