package io.lakehop.iceberg.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.model.error.Causes;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Comments;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.types.Types;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives an Iceberg table or a ledger the comments that MySQL has. */
public final class TableComments {
  public static final String TABLE = "comment";

  /** Says that the table has had MySQL's comments. Until then, those that users gave it stay. */
  private static final String COPIED = "lakehop.has-comments";

  /** A metastore stores no longer comment for a column. */
  private static final int LONGEST_IN_METASTORE = 256;

  private static final Logger LOG = LoggerFactory.getLogger(TableComments.class);

  private TableComments() {}

  /**
   * The forms in which to offer a comment to a catalog, in turn, since a metastore may refuse some.
   */
  public static List<UnaryOperator<String>> forms() {
    UnaryOperator<String> shortened = text -> StringUtils.abbreviate(text, LONGEST_IN_METASTORE);
    return List.of(text -> text, shortened, text -> shortened.apply(HiveNames.inLatin1(text)));
  }

  public static boolean areIn(Table table) {
    return table.properties().containsKey(COPIED);
  }

  /** A catalog that takes none of the forms blocks no rows. */
  public static void copy(Comments comments, Table table, Destination wanted) {
    if (comments.equals(Comments.NONE) && !areIn(table)) {
      return;
    }
    String digest = digest(comments, table, wanted);
    for (UnaryOperator<String> form : forms()) {
      try {
        if (!digest.equals(table.properties().get(COPIED))) {
          StagedMetadata.commit(table, draft -> set(draft, comments, wanted, form, digest));
        }
        return;
      } catch (CommitFailedException overtaken) {
        throw overtaken;
      } catch (RuntimeException e) {
        LOG.warn("The catalog did not take the comments of {}: {}", wanted, Causes.summary(e));
        table.refresh();
      }
    }
  }

  /** A column that is made again, as in a rebuild, has lost its comment. */
  private static String digest(Comments comments, Table table, Destination wanted) {
    return UUID.nameUUIDFromBytes(
            List.of(
                    comments.table(),
                    new TreeMap<>(comments.columns()),
                    wanted.schema().version(),
                    String.valueOf(table.properties().get(LakeProperties.BUILD)))
                .toString()
                .getBytes(UTF_8))
        .toString();
  }

  private static void set(
      Table draft,
      Comments comments,
      Destination wanted,
      UnaryOperator<String> form,
      String digest) {
    Set<Integer> hidden = HiddenColumns.ids(draft);
    HiddenColumns.uncover(draft);
    boolean clears = areIn(draft) && !draft.properties().containsKey(Ownership.GIVEN);
    UpdateSchema columns = draft.updateSchema();
    for (Column column : wanted.schema().columns()) {
      Types.NestedField field =
          draft
              .schema()
              .asStruct()
              .caseInsensitiveField(TableLayout.nameOf(wanted.schema(), column.name()));
      String text = comments.of(column.name());
      if (field != null && (clears || !text.isEmpty())) {
        columns.updateColumnDoc(field.name(), text.isEmpty() ? null : form.apply(text));
      }
    }
    columns.commit();
    UpdateProperties properties = draft.updateProperties().set(COPIED, digest);
    if (!wanted.options().icebergProperties().containsKey(TABLE)) {
      if (!comments.table().isEmpty()) {
        properties.set(TABLE, form.apply(comments.table()));
      } else if (clears) {
        properties.remove(TABLE);
      }
    }
    properties.commit();
    HiddenColumns.hide(draft, wanted, field -> hidden.contains(field.fieldId()));
  }
}
