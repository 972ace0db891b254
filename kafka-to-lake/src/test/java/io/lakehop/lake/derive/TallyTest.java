package io.lakehop.lake.derive;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;

class TallyTest {
  @Property(seed = "1", tries = 300)
  void whatIsAddedAndRetractedInAnyOrderLeavesTheRest(
      @ForAll @Size(max = 6) List<byte[]> retracted,
      @ForAll @Size(max = 3) List<byte[]> kept,
      @ForAll Random random) {
    List<Tally> changes = new ArrayList<>();
    retracted.forEach(row -> changes.addAll(List.of(Tally.of(row, true), Tally.of(row, false))));
    kept.forEach(row -> changes.add(Tally.of(row, true)));
    Collections.shuffle(changes, random);
    Tally sum =
        changes.stream()
            .reduce(Tally.NONE, (before, change) -> Tally.fromBytes(before.plus(change).toBytes()));

    assertThat(sum.isNone()).isEqualTo(kept.isEmpty());
    assertThat(sum.row().orElse(null)).isEqualTo(kept.size() == 1 ? kept.get(0) : null);
  }

  @Example
  void aRetractionOfAnotherRowLeavesNeitherARowNorNone() {
    Tally mismatch = Tally.of(new byte[] {1}, true).plus(Tally.of(new byte[] {2}, false));
    assertThat(mismatch.isNone()).isFalse();
    assertThat(mismatch.plus(Tally.of(new byte[] {4}, true)).row()).isEmpty();
  }
}
