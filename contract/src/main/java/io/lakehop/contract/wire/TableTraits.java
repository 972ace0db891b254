package io.lakehop.contract.wire;

import java.util.List;

/**
 * What hop 1 must know of a table, beyond its schema, to tell what an ALTER does to its rows. It is
 * as of the place where hop 1 resumes.
 *
 * @param defaultCharset what a text column gets that names none
 * @param keyIndex the index that makes the key unique; empty if the key is the config's, or none
 */
public record TableTraits(
    TableName table,
    String defaultCharset,
    String keyIndex,
    List<String> notNull,
    List<String> generated,
    List<String> autoIncrement)
    implements ControlRecord {

  public static final String PRIMARY = "PRIMARY";
}
