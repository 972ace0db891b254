package io.lakehop.sql.changelog;

import static io.lakehop.sql.check.SqlErrors.badQuery;

import io.lakehop.model.text.Spelling;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

/** The table factory of a Lakehop catalog. Tables need no options, as the catalog knows them. */
public interface SourceFactory extends DynamicTableSourceFactory {
  String NAME = "lakehop";

  /** Refuses unknown hints. Flink accepts any, so a mistyped one would silently read other rows. */
  static void checkHints(
      DynamicTableFactory.Context context, Set<String> ownOptions, List<String> known) {
    for (String key : context.getCatalogTable().getOptions().keySet()) {
      if (!key.equals("connector") && !ownOptions.contains(key) && !known.contains(key)) {
        throw badQuery(
            "%s takes no hint %s here. %s"
                .formatted(
                    context.getObjectIdentifier().toObjectPath(),
                    key,
                    known.isEmpty() ? "Leave it out." : Spelling.advice(key, known)));
      }
    }
  }

  static boolean isStreaming(DynamicTableFactory.Context context) {
    return context.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
        == RuntimeExecutionMode.STREAMING;
  }

  @Override
  default String factoryIdentifier() {
    return NAME;
  }

  @Override
  default Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  default Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }
}
