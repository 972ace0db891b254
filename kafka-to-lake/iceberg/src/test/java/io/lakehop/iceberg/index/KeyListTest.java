package io.lakehop.iceberg.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class KeyListTest {
  @Property(seed = "1", tries = 200)
  void ordersByRankAndWithinOneByArrival(@ForAll List<Long> ranks) {
    List<Long> twice = Stream.concat(ranks.stream(), ranks.stream()).toList();
    KeyList keys = new KeyList();
    twice.forEach(rank -> keys.add(new Key(0, 0, rank)));

    assertThat(keys.orderOfRanks())
        .isEqualTo(
            IntStream.range(0, twice.size())
                .boxed()
                .sorted(Comparator.comparing(twice::get))
                .mapToInt(index -> index)
                .toArray());
  }
}
