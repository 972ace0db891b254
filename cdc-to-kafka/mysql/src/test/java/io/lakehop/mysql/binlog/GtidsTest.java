package io.lakehop.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;

class GtidsTest {
  private static final String SOURCE = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

  @Test
  void holdsJustWhatWasAddedInAnyOrder() {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      Gtids set = new Gtids();
      BitSet expected = new BitSet();
      for (int added = random.nextInt(12); added > 0; added--) {
        int first = random.nextInt(1, 40);
        int last = first + random.nextInt(6);
        set.add(SOURCE, first, last);
        expected.set(first, last + 1);
      }
      Gtids stored = Gtids.parse(set.toString());
      for (int number = 1; number < 50; number++) {
        assertThat(stored.contains(new Gtids.Gtid(SOURCE, number))).isEqualTo(expected.get(number));
        assertThat(stored.containsAll(Gtids.parse(SOURCE + ":" + number + "-" + (number + 3))))
            .isEqualTo(expected.nextClearBit(number) > number + 3);
      }
    }
  }

  @Test
  void readsBothServersSpellings() {
    assertThat(Gtids.parse(SOURCE.toUpperCase(Locale.ROOT) + ":1-3:7:tag:2,\n" + SOURCE + ":4"))
        .hasToString(SOURCE + ":1-4:7-7," + SOURCE + ":tag:2-2");
    assertThat(Gtids.parse("0-1-100,0-2-120,7-1-3").lastOfEachDomain())
        .containsExactlyInAnyOrder(new Gtids.Gtid("0-2", 120), new Gtids.Gtid("7-1", 3));
  }
}
