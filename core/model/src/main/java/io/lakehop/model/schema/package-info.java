/**
 * Table names, topic names, and versioned schemas with their column types. Hop 1 derives the
 * schemas from MySQL, and hop 2 turns them into lake tables.
 */
package io.lakehop.model.schema;
