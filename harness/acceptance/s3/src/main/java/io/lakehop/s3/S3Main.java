package io.lakehop.s3;

import com.adobe.testing.s3mock.S3MockApplication;
import jakarta.servlet.Filter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.embedded.tomcat.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;

/** Runs S3Mock over plain HTTP, with its objects in the working directory. It checks no keys. */
public final class S3Main {
  private S3Main() {}

  /** Takes a file to create once clients are served, the address, the port and a bucket's name. */
  public static void main(String[] args) throws IOException {
    new SpringApplicationBuilder(S3MockApplication.class, Changes.class)
        .properties(
            Map.of(
                "server.address", args[1],
                "server.port", args[2],
                "com.adobe.testing.s3mock.store.initialBuckets", args[3],
                "com.adobe.testing.s3mock.store.root", "data",
                "server.tomcat.basedir", "tomcat",
                // A client may keep a download open for as long as it likes.
                "spring.mvc.async.request-timeout", "-1",
                "logging.level.root", "WARN"))
        .run();
    Files.createFile(Path.of(args[0]));
  }

  static final class Changes {
    /** Removes S3Mock's second connector, which would listen on every address. */
    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> oneConnector() {
      return factory -> factory.getAdditionalTomcatConnectors().clear();
    }

    /**
     * Serializes requests, since S3Mock's conditional write is not atomic as S3's is. A download's
     * body is sent after the lock is released, so a slow reader blocks no one.
     */
    @Bean
    Filter oneRequestAtATime() {
      return (request, response, chain) -> {
        synchronized (this) {
          chain.doFilter(request, response);
        }
      };
    }
  }
}
