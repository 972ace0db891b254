/**
 * Reads and checks the config file, with one record for each section. The commands and the jobs'
 * entry points read a {@code Config} here and hand it to both hops.
 */
package io.lakehop.model.config;
