package io.lakehop.iceberg.parquet;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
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
 * <p>It chooses encodings as parquet's own version 1 writer does, so every engine reads them:
 * dictionary ids if the first page shows that they pay, and plain values once the dictionary is
 * full.
 */
abstract sealed class ColumnChunk permits NumberChunk, BytesChunk, ConstantChunk {
  final PrimitiveType type;
  int values;

  private final PageWriter pages;
  private final FileOptions options;
  private final Scratch scratch;
  private final boolean optional;
  private final BitSet nulls = new BitSet();
  private @Nullable Dictionary dictionary;
  private boolean usesDictionary;
  private int entries;
  private int rows;
  private long plainBytes;

  /** Where a chunk puts its pages. */
  record Target(PageWriter pages, FileOptions options, Scratch scratch) {}

  /** Buffers that a file's chunks share for encoding a page. */
  static final class Scratch {
    final PageBuffer page = new PageBuffer();
    private int[] numbers = {};

    int[] numbers(int count) {
      if (count > numbers.length) {
        numbers = new int[count];
      }
      return numbers;
    }
  }

  ColumnChunk(PrimitiveType type, Target target, boolean triesDictionary) {
    this.type = type;
    this.pages = target.pages;
    this.options = target.options;
    this.scratch = target.scratch;
    this.optional = !type.isRepetition(Repetition.REQUIRED);
    this.dictionary = triesDictionary ? new Dictionary() : null;
    this.usesDictionary = triesDictionary;
  }

  /** Appends one of Iceberg's internal values to the page, and returns its plain size. */
  abstract int keep(Object value);

  abstract void bound(Statistics<?> statistics);

  abstract void lookUp(Dictionary known, int[] ids);

  abstract BytesInput plain();

  /** Frees a written page's buffers, since no memory limit counts them any more. */
  abstract void clear();

  /** Returns the approximate memory that the value takes. */
  final int add(@Nullable Object value) throws IOException {

    int bytes = 0;
    if (value != null) {
      bytes = keep(value);
      values++;
      plainBytes += bytes;
    } else if (optional) {
      nulls.set(rows);
    } else {
      throw new IllegalArgumentException(
          "column " + type.getName() + " is required, and a row has none");
    }
    if (++rows == options.pageRows() || plainBytes >= options.pageBytes()) {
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
    PageBuffer page = scratch.page;
    page.clear();
    if (optional) {
      int[] levels = scratch.numbers(rows);
      Arrays.fill(levels, 0, rows, 1);
      for (int row = nulls.nextSetBit(0); row >= 0; row = nulls.nextSetBit(row + 1)) {
        levels[row] = 0;
      }
      page.putInt(0);
      RleBitPacking.encode(levels, rows, 1, page);
      page.setInt(0, page.size - Integer.BYTES);
    }
    usesDictionary = usesDictionary && addIds(requireNonNull(dictionary), page);
    dictionary = entries == 0 ? null : dictionary;
    pages.writePage(
        usesDictionary ? page.view() : BytesInput.concat(page.view(), plain()),
        rows,
        rows,
        statistics,
        Encoding.BIT_PACKED,
        optional ? Encoding.RLE : Encoding.BIT_PACKED,
        usesDictionary ? Encoding.PLAIN_DICTIONARY : Encoding.PLAIN);
    clear();
    nulls.clear();
    rows = 0;
    values = 0;
    plainBytes = 0;
  }

  /** Dictionary-encodes the page. Returns false if the dictionary is full or does not pay. */
  private boolean addIds(Dictionary known, PageBuffer page) {
    int[] ids = scratch.numbers(values);
    if (plainBytes <= (long) options.pageBytes() + options.dictionaryBytes()) {
      lookUp(known, ids);
      int width = Math.max(1, Integer.SIZE - Integer.numberOfLeadingZeros(known.size() - 1));
      if (known.page.size <= options.dictionaryBytes()
          && (entries > 0 || known.page.size + (long) values * width / Byte.SIZE < plainBytes)) {
        entries = known.size();
        page.putByte(width);
        RleBitPacking.encode(ids, values, width, page);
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
