package io.lakehop.model.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.TableName;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class TableGlobTest {

  @Property(seed = "1")
  void matchesAsTheEquivalentRegexDoes(
      @ForAll @Chars({'a', 'b', '*', '?'}) @StringLength(max = 6) String glob,
      @ForAll @Chars({'a', 'b', '*'}) @StringLength(max = 8) String table) {
    assertThat(new TableGlob("db", glob).matches(new TableName("db", table)))
        .isEqualTo(table.matches(glob.replace("?", ".").replace("*", ".*")));
  }
}
