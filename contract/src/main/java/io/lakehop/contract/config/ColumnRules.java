package io.lakehop.contract.config;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a table's {@code columns} setting says. Null means that it says nothing.
 *
 * @param zeroDatesAsText date columns that are mirrored as text
 */
public record ColumnRules(@Nullable List<String> zeroDatesAsText) implements Serializable {
  public static final ColumnRules NONE = new ColumnRules(null);

  ColumnRules overriddenBy(ColumnRules other) {
    return new ColumnRules(other.zeroDatesAsText == null ? zeroDatesAsText : other.zeroDatesAsText);
  }
}
