package io.lakehop.lake.locate;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * Leads from the old places of a compaction's rows to the new ones. So its commit need not wait
 * until the locator has been told of each key, which follows a slice at a time.
 */
final class Forwarding {
  private final Moves moves;
  private final Map<Integer, Moves.Input> inputs = new HashMap<>();
  private final TreeMap<Integer, Output> outputs = new TreeMap<>();
  private int rows;
  private int settled;

  private record Output(int number, LiveFile file) {}

  Forwarding(Moves moves) {
    this.moves = moves;
  }

  /** Files go by their numbers in the locator. */
  void addInput(int number, Moves.Input input) {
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

  /** Any location but a replaced one stays as it is. */
  long follow(long location) {
    Moves.Input input = inputs.get(KeyLocator.fileOf(location));
    return input == null ? location : locationOf(input.copyOf((int) location));
  }

  /** Gives so many more keys their new locations, and says whether any are left. */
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
