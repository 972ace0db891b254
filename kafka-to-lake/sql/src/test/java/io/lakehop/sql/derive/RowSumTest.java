package io.lakehop.sql.derive;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;

class RowSumTest {
  @Property(seed = "1", tries = 300)
  void whatIsAddedAndRetractedInAnyOrderLeavesTheRest(
      @ForAll @Size(max = 6) List<byte[]> retracted,
      @ForAll @Size(max = 3) List<byte[]> kept,
      @ForAll Random random) {
    List<RowSum> changes = new ArrayList<>();
    retracted.forEach(row -> changes.addAll(List.of(RowSum.of(row, true), RowSum.of(row, false))));
    kept.forEach(row -> changes.add(RowSum.of(row, true)));
    Collections.shuffle(changes, random);
    RowSum sum =
        changes.stream()
            .reduce(
                RowSum.NONE, (before, change) -> RowSum.fromBytes(before.plus(change).toBytes()));

    assertThat(sum.isNone()).isEqualTo(kept.isEmpty());
    assertThat(sum.row().orElse(null)).isEqualTo(kept.size() == 1 ? kept.get(0) : null);
  }

  @Example
  void aRetractionOfAnotherRowLeavesNeitherARowNorNone() {
    RowSum mismatch = RowSum.of(new byte[] {1}, true).plus(RowSum.of(new byte[] {2}, false));
    assertThat(mismatch.isNone()).isFalse();
    assertThat(mismatch.plus(RowSum.of(new byte[] {4}, true)).row()).isEmpty();
  }
}
