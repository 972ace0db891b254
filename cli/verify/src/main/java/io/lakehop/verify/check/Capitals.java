package io.lakehop.verify.check;

import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import java.util.Locale;
import java.util.Optional;

/** Trino asks a catalog for every name in lower case. */
final class Capitals {
  private Capitals() {}

  /** None for a {@code hadoop} catalog, which Trino can't open under any name. */
  static Optional<String> note(Config config, Plan.LakeTable table) {
    String lower = table.name().toLowerCase(Locale.ROOT);
    if (!table.target().equals(Store.ICEBERG.key())
        || lower.equals(table.name())
        || config.requireLake().requireIceberg().type().equals("hadoop")) {
      return Optional.empty();
    }
    return Optional.of(
        "Trino won't find %s, as its name has capitals. To mend that, give the table `name: %s` in the config."
            .formatted(table.name(), lower));
  }
}
