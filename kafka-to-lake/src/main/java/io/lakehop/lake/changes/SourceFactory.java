package io.lakehop.lake.changes;

import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

/**
 * The factory that one of our catalogs brings. Its tables need no options, since the catalog knows
 * them.
 */
public interface SourceFactory extends DynamicTableSourceFactory {
  String NAME = "lakehop";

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
