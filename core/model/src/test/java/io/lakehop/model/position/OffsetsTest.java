package io.lakehop.model.position;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class OffsetsTest {
  @Property(tries = 50, seed = "1")
  void packedOffsetsReadBack(@ForAll @Size(min = 1, max = 3000) List<Long> offsets) {
    assertThat(Offsets.parse(Offsets.pack(offsets))).isEqualTo(offsets);
  }

  @Test
  void aTopicsOffsetsStayReadable() {
    assertThat(Offsets.pack(List.of(12L, 40L))).isEqualTo("0:12,1:40");
  }
}
