/** Runs {@code lakehop remove}. */
package io.lakehop.lake.remove;
