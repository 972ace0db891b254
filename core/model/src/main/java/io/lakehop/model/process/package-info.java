/**
 * Helpers for signals, class loaders, stalled threads, rates and spill files. They lie beside the
 * data's way, and serve both hops and the commands.
 */
package io.lakehop.model.process;
