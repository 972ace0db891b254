/**
 * Writes rows into data files, and collects their keys. Hop 2's writers and derived tables hand it
 * decoded rows, and the files go to the table's owner in a {@code ChangeBatch}.
 */
package io.lakehop.iceberg.write;
