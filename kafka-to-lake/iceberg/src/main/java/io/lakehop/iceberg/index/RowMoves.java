package io.lakehop.iceberg.index;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * Records where a compaction put each row. The copied rows are numbered in the order of writing,
 * across all output files.
 */
public final class RowMoves {
  private final List<Input> inputs = new ArrayList<>();
  private int copies;

  /**
   * An input file: the positions that were skipped as deleted, and the numbers of its copies. Rows
   * keep their order, so the nth live position belongs to the nth number.
   */
  public record Input(String location, RoaringBitmap skipped, RoaringBitmap copies) {
    int copyOf(int position) {
      return copies.select(position - skipped.rank(position));
    }
  }

  public Input from(DataFile data, RoaringBitmap skipped) {
    Input input = new Input(data.location(), skipped, new RoaringBitmap());
    inputs.add(input);
    return input;
  }

  /** Records that an input's next live row was copied. */
  public void add(Input input) {
    input.copies.add(copies);
    copies = Math.incrementExact(copies);
  }

  List<Input> inputs() {
    return inputs;
  }
}
