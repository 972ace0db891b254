package io.lakehop.lake.parquet;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.column.Encoding;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.DictionaryPage;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageWriter;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type.Repetition;
import org.jspecify.annotations.Nullable;

/**
 * One column of a row group. It gathers a page's values, and encodes them all at once.
 *
 * <p>Its pages are those that parquet's own version 1 writer would choose, which every engine
 * reads: ids into a dictionary if the first page shows that this pays, and plain values once that
 * is full.
 */
abstract sealed class Chunk permits NumberChunk, BytesChunk, ConstantChunk {
  final PrimitiveType type;
  int values;

  private final PageWriter pages;
  private final FileOptions options;
  private final PageBuffer page;
  private final boolean optional;
  private final @Nullable Dictionary dictionary;
  private boolean usesDictionary;
  private int entries;
  private int[] levels = new int[16];
  private int rows;
  private long plainBytes;

  /** Where a file's chunks put their pages, and the room that they share to lay one out. */
  record Place(PageWriter pages, FileOptions options, PageBuffer scratch) {}

  Chunk(PrimitiveType type, Place place, boolean triesDictionary) {
    this.type = type;
    this.pages = place.pages;
    this.options = place.options;
    this.page = place.scratch;
    this.optional = !type.isRepetition(Repetition.REQUIRED);
    this.dictionary = triesDictionary ? new Dictionary() : null;
    this.usesDictionary = triesDictionary;
  }

  /** Keeps one of Iceberg's internal values as the page's next, and gives its plain size. */
  abstract int keep(Object value);

  /** Makes room for so many values. */
  abstract void resize(int capacity);

  abstract void bound(Statistics<?> statistics);

  abstract void lookUp(Dictionary known, int[] ids);

  abstract BytesInput plain();

  /** Hears that the page has been written. */
  void clear() {}

  /** Gives about how much memory the value takes. */
  final int add(@Nullable Object value) throws IOException {
    if (rows == levels.length) {
      levels = Arrays.copyOf(levels, Math.min(rows * 2, options.pageRows()));
      resize(levels.length);
    }
    int bytes = 0;
    if (value != null) {
      bytes = keep(value);
      values++;
      plainBytes += bytes;
    } else if (!optional) {
      throw new IllegalArgumentException(
          "column " + type.getName() + " is required, and a row has none");
    }
    levels[rows++] = value == null ? 0 : 1;
    if (rows == options.pageRows() || plainBytes >= options.pageBytes()) {
      endPage();
    }
    return bytes + 1;
  }

  final long bytes() {
    return pages.getMemSize() + plainBytes + (dictionary == null ? 0 : dictionary.bytesOf(entries));
  }

  @SuppressWarnings("deprecation") // Version 1 pages have these encodings.
  private void endPage() throws IOException {
    Statistics<?> statistics = Statistics.createStats(type);
    statistics.incrementNumNulls(rows - values);
    if (values > 0) {
      bound(statistics);
    }
    page.clear();
    if (optional) {
      page.putInt(0);
      Hybrid.encode(levels, rows, 1, page);
      page.setInt(0, page.size - Integer.BYTES);
    }
    usesDictionary = usesDictionary && addIds(requireNonNull(dictionary));
    pages.writePage(
        usesDictionary ? page.view() : BytesInput.concat(page.view(), plain()),
        rows,
        rows,
        statistics,
        Encoding.BIT_PACKED,
        optional ? Encoding.RLE : Encoding.BIT_PACKED,
        usesDictionary ? Encoding.PLAIN_DICTIONARY : Encoding.PLAIN);
    clear();
    rows = 0;
    values = 0;
    plainBytes = 0;
  }

  /** Adds nothing to the page if the dictionary is full, or is not worth beginning. */
  private boolean addIds(Dictionary known) {
    int[] ids = levels;
    if (plainBytes <= (long) options.pageBytes() + options.dictionaryBytes()) {
      lookUp(known, ids);
      int width = Math.max(1, Integer.SIZE - Integer.numberOfLeadingZeros(known.size() - 1));
      if (known.page.size <= options.dictionaryBytes()
          && (entries > 0 || known.page.size + (long) values * width / Byte.SIZE < plainBytes)) {
        entries = known.size();
        page.putByte(width);
        Hybrid.encode(ids, values, width, page);
        return true;
      }
    }
    return false;
  }

  @SuppressWarnings("deprecation") // Version 1 pages have this encoding.
  final void finish() throws IOException {
    if (rows > 0) {
      endPage();
    }
    if (dictionary != null && entries > 0) {
      pages.writeDictionaryPage(
          new DictionaryPage(
              BytesInput.from(dictionary.page.bytes, 0, dictionary.bytesOf(entries)),
              entries,
              Encoding.PLAIN_DICTIONARY));
    }
  }
}
