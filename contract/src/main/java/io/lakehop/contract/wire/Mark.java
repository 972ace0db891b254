package io.lakehop.contract.wire;

/**
 * Says that every change up to a binlog position and a source time is in Kafka, below the end
 * offsets of the {@link TableState}s written before it. It speaks of live tables only.
 *
 * @param sourceTime MySQL's clock, in epoch milliseconds
 * @param bytesBehind how much binlog hop 1 had left to read
 */
public record Mark(BinlogPosition position, long sourceTime, long bytesBehind)
    implements ControlRecord {}
