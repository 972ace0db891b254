/** How shards become one table: its columns, its offsets and its cuts. */
package io.lakehop.model.merge;
