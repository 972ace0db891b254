package io.lakehop.iceberg.index;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * Maps the old locations of a compaction's rows to the new ones. The compaction's commit thus need
 * not wait until the key index is updated, which happens afterwards, a slice at a time.
 */
final class CompactionForwarding {
  private final RowMoves moves;
  private final Map<Integer, RowMoves.Input> inputs = new HashMap<>();
  private final TreeMap<Integer, Output> outputs = new TreeMap<>();
  private int rows;
  private int settled;

  private record Output(int number, LiveFile file) {}

  CompactionForwarding(RowMoves moves) {
    this.moves = moves;
  }

  /** {@code number} is the file's number in the {@link KeyLocator}. */
  void addInput(int number, RowMoves.Input input) {
    inputs.put(number, input);
  }

  void addOutput(int number, LiveFile file) {
    outputs.put(rows, new Output(number, file));
    rows += (int) file.data().recordCount();
  }

  long locationOf(int copy) {
    Map.Entry<Integer, Output> output = outputs.floorEntry(copy);
    return KeyLocator.location(output.getValue().number, copy - output.getKey());
  }

  /** Returns a row's new location, or the same location if its file was not compacted. */
  long follow(long location) {
    RowMoves.Input input = inputs.get(KeyLocator.fileOf(location));
    return input == null ? location : locationOf(input.copyOf((int) location));
  }

  /** Updates up to {@code most} more keys in the index, and returns whether any are left. */
  boolean settle(KeyTable locations, int most) throws IOException {
    if (settled == 0) {
      moves.rewind();
    }
    for (int end = settled + Math.min(most, moves.copies() - settled); settled < end; settled++) {
      Key key = moves.nextKey();
      Map.Entry<Integer, Output> output = outputs.floorEntry(settled);
      int row = settled - output.getKey();
      if (!output.getValue().file.deleted().contains(row)) {
        locations.put(key, KeyLocator.location(output.getValue().number, row));
      }
    }
    return settled < moves.copies();
  }
}
