/**
 * The key index, which finds the file and row of each primary key. Writers make the keys, and
 * {@code Committer} looks them up to turn updates and deletes into position deletes.
 */
package io.lakehop.iceberg.index;
