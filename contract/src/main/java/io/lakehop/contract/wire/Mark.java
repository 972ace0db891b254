package io.lakehop.contract.wire;

/**
 * Says that every change up to a binlog position and a source time is in Kafka, below the end
 * offsets of the {@link TableState}s written before it. It speaks of live tables only.
 *
 * @param sourceTime MySQL's clock, in epoch milliseconds
 * @param bytesBehind how much binlog hop 1 had left to read
 * @param retentionSeconds how long the server keeps a binlog file after its last write; 0 if it
 *     states no limit
 */
public record Mark(
    BinlogPosition position, long sourceTime, long bytesBehind, long retentionSeconds)
    implements ControlRecord {}
