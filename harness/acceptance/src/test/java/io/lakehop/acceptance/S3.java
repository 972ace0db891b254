package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.stack.ModuleServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The address and the client settings of an S3 server that starts with one bucket. The server takes
 * path-style requests, with any keys.
 */
record S3(int port) {
  static final String BUCKET = "lake";

  private static final HttpClient HTTP = HttpClient.newHttpClient();

  ModuleServer start(Path folder) {
    return ModuleServer.start(
        "acceptance/s3", "io.lakehop.s3.S3Main", folder, port, List.of(BUCKET));
  }

  void createBucket(String name) throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(endpoint() + "/" + name))
            .version(HttpClient.Version.HTTP_1_1)
            .PUT(HttpRequest.BodyPublishers.noBody())
            .build();
    HttpResponse<String> answer = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(answer.statusCode()).as(answer::body).isEqualTo(200);
  }

  String endpoint() {
    return "http://127.0.0.1:" + port;
  }

  String region() {
    return "us-east-1";
  }

  String accessKey() {
    return "lakehop-tests";
  }

  String secretKey() {
    return "s3cret-0f-the-bucket";
  }

  /** For Iceberg's S3FileIO. */
  Map<String, String> icebergProperties() {
    return Map.of(
        "s3.endpoint", endpoint(),
        "s3.path-style-access", "true",
        "s3.access-key-id", accessKey(),
        "s3.secret-access-key", secretKey(),
        "client.region", region());
  }

  /** For Hadoop's S3A, under both schemes. */
  Map<String, String> hadoopProperties() {
    return Map.of(
        "fs.s3.impl", "org.apache.hadoop.fs.s3a.S3AFileSystem",
        "fs.s3a.endpoint", endpoint(),
        "fs.s3a.endpoint.region", region(),
        "fs.s3a.path.style.access", "true",
        "fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "fs.s3a.access.key", accessKey(),
        "fs.s3a.secret.key", secretKey());
  }
}
