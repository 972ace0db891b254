/**
 * Writes the records of mirrors, changelogs and streams to data files. It takes records from {@code
 * consume}, has {@code decode} make rows of them, and hands the files and their offsets to {@code
 * commit}.
 */
package io.lakehop.lake.write;
