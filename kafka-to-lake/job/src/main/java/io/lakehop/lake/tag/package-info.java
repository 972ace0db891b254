/**
 * Gives all of a pipeline's Iceberg tables one tag at one cut, for {@code lakehop tag}. It asks hop
 * 1 for the cut, waits for hop 2's snapshots of it, and tags those through the Iceberg module.
 */
package io.lakehop.lake.tag;
