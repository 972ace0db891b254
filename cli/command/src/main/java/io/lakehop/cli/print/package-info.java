/**
 * Formats the output of {@code check} and {@code status} for a terminal. The commands hand it a
 * plan or a status, and print the text that it returns.
 */
package io.lakehop.cli.print;
