/**
 * Defines the {@code lakehop} command's subcommands, options and exit codes. It reads the config,
 * hands it to the module that does the work, and prints the result.
 */
package io.lakehop.cli;
