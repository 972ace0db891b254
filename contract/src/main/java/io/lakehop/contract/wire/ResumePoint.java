package io.lakehop.contract.wire;

/**
 * Where hop 1 resumes: always between two MySQL transactions.
 *
 * @param server identifies the server that the position belongs to
 * @param fileCreated the epoch second in which the position's file was begun, which tells it from a
 *     later file of the same name; 0 while unknown
 */
public record ResumePoint(String server, BinlogPosition position, long fileCreated)
    implements ControlRecord {}
