package io.lakehop.rest;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;

/**
 * Serves Iceberg's REST servlet over a JDBC catalog on SQLite. Iceberg's own {@code
 * RESTCatalogServer} does the same, but listens on every address.
 */
public final class RestCatalogMain {
  private RestCatalogMain() {}

  /**
   * Takes a file to create once clients are served, the address, the port, and then the properties
   * of the catalog behind it, each as {@code key=value}.
   */
  public static void main(String[] args) throws Exception {
    // One connection, since SQLite refuses a second writer.
    Map<String, String> properties =
        new HashMap<>(
            Map.of("uri", "jdbc:sqlite:catalog.db", "clients", "1", "jdbc.schema-version", "V1"));
    Arrays.stream(args, 3, args.length)
        .map(property -> property.split("=", 2))
        .forEach(property -> properties.put(property[0], property[1]));
    JdbcCatalog catalog = new JdbcCatalog();
    catalog.initialize("rest", properties);

    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(new RESTCatalogServlet(new RESTCatalogAdapter(catalog)), "/*");
    Server server =
        new Server(
            new InetSocketAddress(InetAddress.getAllByName(args[1])[0], Integer.parseInt(args[2])));
    server.setHandler(context);
    // A name in a path may hold any character, an encoded slash or percent sign included.
    context.getServletHandler().setDecodeAmbiguousURIs(true);
    server
        .getConnectors()[0]
        .getConnectionFactory(HttpConnectionFactory.class)
        .getHttpConfiguration()
        .setUriCompliance(UriCompliance.UNSAFE);
    server.start();
    Files.createFile(Path.of(args[0]));
    server.join();
  }
}
