package io.lakehop.acceptance;

import io.lakehop.stack.ModuleServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An Iceberg REST catalog with its warehouse on S3. It hands its clients no S3 settings. */
record RestCatalog(ModuleServer server, String uri) {
  static final String WAREHOUSE = "s3://" + S3.BUCKET + "/rest";

  static RestCatalog start(Path folder, S3 s3) {
    List<String> properties =
        new ArrayList<>(
            List.of("warehouse=" + WAREHOUSE, "io-impl=org.apache.iceberg.aws.s3.S3FileIO"));
    s3.icebergProperties().forEach((key, value) -> properties.add(key + "=" + value));
    int port = ModuleServer.choosePort();
    return new RestCatalog(
        ModuleServer.start(
            "acceptance/rest-catalog", "io.lakehop.rest.RestCatalogMain", folder, port, properties),
        "http://127.0.0.1:" + port);
  }
}
