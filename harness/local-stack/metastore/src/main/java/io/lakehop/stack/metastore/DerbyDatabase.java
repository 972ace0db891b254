package io.lakehop.stack.metastore;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import java.util.TreeSet;
import org.apache.hadoop.fs.FileUtil;
import org.datanucleus.PersistenceNucleusContext;
import org.datanucleus.api.jdo.JDOPersistenceManagerFactory;
import org.datanucleus.metadata.MetaDataManager;
import org.datanucleus.store.schema.SchemaAwareStoreManager;

/**
 * Creates the metastore's Derby database atomically, with its whole schema.
 *
 * <p>Hive's jars hold no schema script, so the tables come from its object mapping. By default
 * DataNucleus creates each table on first use, and then waits for locks that the same call holds.
 */
final class DerbyDatabase {
  private static final String PROTOCOL = "jdbc:derby:";
  private static final String SHUT_DOWN = "08006";

  private DerbyDatabase() {}

  /** Creates the database in the working directory unless it is there, and returns its URL. */
  static String prepare(HiveVersion hive) throws Exception {
    Path data = Path.of("data");
    if (!Files.exists(data)) {
      Path unfinished = Path.of("data.unfinished");
      FileUtil.fullyDelete(unfinished.toFile());
      create(PROTOCOL + unfinished);
      hive.addTables(PROTOCOL + unfinished);
      shutDown(PROTOCOL + unfinished);
      Files.move(unfinished, data);
    }
    return PROTOCOL + data;
  }

  private static void create(String url) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url + ";create=true");
        Statement statement = connection.createStatement()) {
      // DataNucleus draws its ids from this table, which no mapping describes.
      statement.execute(
          "CREATE TABLE SEQUENCE_TABLE (SEQUENCE_NAME VARCHAR(255) PRIMARY KEY, NEXT_VAL BIGINT NOT NULL)");
    }
    JDOPersistenceManagerFactory factory =
        (JDOPersistenceManagerFactory)
            JDOPersistenceManagerFactory.getPersistenceManagerFactory(
                Map.of(
                    "javax.jdo.option.ConnectionURL", url,
                    "javax.jdo.option.ConnectionDriverName", "org.apache.derby.jdbc.EmbeddedDriver",
                    "datanucleus.connectionPoolingType", "None",
                    "datanucleus.schema.autoCreateAll", "true",
                    // The same as in Hive, since the names of tables and columns depend on them.
                    "datanucleus.identifierFactory", "datanucleus1",
                    "datanucleus.rdbms.useLegacyNativeValueStrategy", "true"));
    PersistenceNucleusContext context = factory.getNucleusContext();
    MetaDataManager mapping = context.getMetaDataManager();
    mapping.loadMetadataFiles(new String[] {"package.jdo"}, DerbyDatabase.class.getClassLoader());
    ((SchemaAwareStoreManager) context.getStoreManager())
        .createSchemaForClasses(new TreeSet<>(mapping.getClassesWithMetaData()), new Properties());
    factory.close();
  }

  /** Derby reports a successful shutdown with an exception. */
  private static void shutDown(String url) throws SQLException {
    try {
      DriverManager.getConnection(url + ";shutdown=true").close();
    } catch (SQLException e) {
      if (!SHUT_DOWN.equals(e.getSQLState())) {
        throw e;
      }
    }
  }
}
