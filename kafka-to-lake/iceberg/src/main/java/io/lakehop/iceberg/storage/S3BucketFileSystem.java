package io.lakehop.iceberg.storage;

import static java.util.Objects.requireNonNull;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * An S3 bucket as a Hadoop file system, with only what the Hive target needs. Unlike Hadoop's S3A,
 * it never lets a rename replace its target, so a ledger's commits are as safe as on HDFS, and it
 * does not depend on the cluster's Hadoop version.
 *
 * <p>The SDK's exceptions stay unchecked on purpose. Iceberg would take an IOException to mean that
 * a table does not exist, or that a commit surely failed and its files can be deleted.
 */
public final class S3BucketFileSystem extends FileSystem {
  private static final Pattern SURELY_A_FILE =
      Pattern.compile("[^=]*\\.(avro|gz|json|parquet|temp|text)|_SUCCESS");

  private static final int PRECONDITION_FAILED = 412;
  private static final int CONFLICT = 409;
  private static final int MOST_CONFLICTS = 6;

  private URI uri = URI.create("s3:/");
  private @Nullable S3Access access;

  @Override
  public void initialize(URI name, Configuration hadoop) throws IOException {
    if (name.getAuthority() == null) {
      throw new IOException("it names no bucket");
    }
    setConf(hadoop);
    uri = URI.create(name.getScheme() + "://" + name.getAuthority());
    access = S3Access.of(hadoop);
  }

  @Override
  public URI getUri() {
    return uri;
  }

  @Override
  public String getScheme() {
    return uri.getScheme();
  }

  private S3Access access() {
    return requireNonNull(access);
  }

  private S3Client s3() {
    return access().io().client();
  }

  private String name() {
    return uri.getAuthority();
  }

  private static String key(Path path) throws IOException {
    String key = path.toUri().getPath().replaceFirst("^/", "");
    if (key.contains("#") || key.contains("?")) {
      throw new IOException("a path on S3 can't hold # or ?");
    }
    return key;
  }

  private static String prefix(Path folder) throws IOException {
    return key(folder).isEmpty() ? "" : key(folder) + "/";
  }

  private String location(Path path) throws IOException {
    return uri + "/" + key(path);
  }

  private Path path(String key) {
    return new Path(uri.getScheme(), name(), "/" + key);
  }

  @Override
  public FSDataInputStream open(Path file, int bufferSize) throws IOException {
    long length = getFileStatus(file).getLen();
    return new FSDataInputStream(
        new ObjectStream(access().io().newInputFile(location(file), length).newStream(), length));
  }

  @Override
  public FSDataOutputStream create(
      Path file,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    OutputFile object = access().io().newOutputFile(location(file));
    return new FSDataOutputStream(overwrite ? object.createOrOverwrite() : object.create(), null);
  }

  @Override
  public FSDataOutputStream append(Path file, int bufferSize, Progressable progress) {
    throw new UnsupportedOperationException("S3 can't append");
  }

  /** Only for small files, since it reads them into memory. Use {@link #copy} for others. */
  @Override
  public boolean rename(Path from, Path to) throws IOException {
    byte[] content = content(from);
    // The SDK resends a request whose answer was lost, and S3 refuses the second one.
    if (!putIfAbsent(to, content) && !holds(to, content)) {
      return false;
    }
    delete(from, false);
    return true;
  }

  private boolean holds(Path file, byte[] content) throws IOException {
    try {
      return Arrays.equals(content, content(file));
    } catch (NoSuchKeyException deletedSince) {
      return false;
    }
  }

  private byte[] content(Path file) throws IOException {
    String key = key(file);
    return s3().getObjectAsBytes(request -> request.bucket(name()).key(key)).asByteArrayUnsafe();
  }

  /** Retries on a conflict, by which S3 says that racing conditional writes have no winner yet. */
  private boolean putIfAbsent(Path file, byte[] content) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        s3().putObject(
                access().put().bucket(name()).key(key(file)).ifNoneMatch("*").build(),
                RequestBody.fromBytes(content));
        return true;
      } catch (S3Exception e) {
        if (e.statusCode() == PRECONDITION_FAILED) {
          return false;
        }
        if (e.statusCode() != CONFLICT || attempt == MOST_CONFLICTS) {
          throw e;
        }
        LockSupport.parkNanos(Duration.ofMillis(20L << attempt).toNanos());
      }
    }
  }

  /** Probes whether the server honours If-None-Match, which some S3 servers ignore. */
  public boolean refusesOverwrites(Path folder) throws IOException {
    Path probe = new Path(folder, UUID.randomUUID() + ".temp");
    putIfAbsent(probe, new byte[] {1});
    boolean refused = !putIfAbsent(probe, new byte[] {2});
    delete(probe, false);
    return refused;
  }

  /** Copies a file on the server. The copy appears atomically. */
  public void copy(Path from, Path to) throws IOException {
    try {
      s3().copyObject(
              access()
                  .copy()
                  .sourceBucket(name())
                  .sourceKey(key(from))
                  .destinationBucket(name())
                  .destinationKey(key(to))
                  .build());
    } catch (NoSuchKeyException e) {
      throw new FileNotFoundException(from + " does not exist");
    }
  }

  /** Deletes a file, or the marker of a folder. */
  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    if (recursive) {
      throw new UnsupportedOperationException("Lakehop deletes files by name");
    }
    for (String key : isSurelyAFile(path) ? List.of(key(path)) : List.of(key(path), prefix(path))) {
      s3().deleteObject(request -> request.bucket(name()).key(key));
    }
    return true;
  }

  /** Lets callers use a HEAD request in place of a listing, which costs ten times as much. */
  private static boolean isSurelyAFile(Path path) {
    return SURELY_A_FILE.matcher(path.getName()).matches();
  }

  /** Engines fail on a table or a partition whose folder has neither a file nor a marker. */
  @Override
  public boolean mkdirs(Path folder, FsPermission permission) throws IOException {
    s3().putObject(access().put().bucket(name()).key(prefix(folder)).build(), RequestBody.empty());
    return true;
  }

  @Override
  public FileStatus[] listStatus(Path folder) throws IOException {
    String prefix = prefix(folder);
    List<FileStatus> entries = new ArrayList<>();
    for (ListObjectsV2Response page :
        s3().listObjectsV2Paginator(
                request -> request.bucket(name()).prefix(prefix).delimiter("/"))) {
      page.commonPrefixes().forEach(below -> entries.add(folder(path(below.prefix()))));
      for (S3Object object : page.contents()) {
        if (!object.key().equals(prefix)) {
          entries.add(file(path(object.key()), object.size(), object.lastModified()));
        }
      }
    }
    return entries.toArray(FileStatus[]::new);
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    String key = key(path);
    if (isSurelyAFile(path)) {
      try {
        HeadObjectResponse head = s3().headObject(request -> request.bucket(name()).key(key));
        return file(path, head.contentLength(), head.lastModified());
      } catch (NoSuchKeyException e) {
        throw new FileNotFoundException(path + " does not exist");
      }
    }
    // A key sorts before all keys that start with it.
    Optional<S3Object> object = first(key).filter(found -> found.key().equals(key));
    if (object.isPresent()) {
      return file(path, object.get().size(), object.get().lastModified());
    }
    if (key.isEmpty() || first(prefix(path)).isPresent()) {
      return folder(path);
    }
    throw new FileNotFoundException(path + " does not exist");
  }

  private Optional<S3Object> first(String prefix) {
    return s3()
        .listObjectsV2(request -> request.bucket(name()).prefix(prefix).maxKeys(1))
        .contents()
        .stream()
        .findFirst();
  }

  private static FileStatus file(Path path, long length, Instant written) {
    return new FileStatus(length, false, 1, 0, written.toEpochMilli(), path);
  }

  private static FileStatus folder(Path path) {
    return new FileStatus(0, true, 1, 0, 0, path);
  }

  @Override
  public void setWorkingDirectory(Path folder) {
    // Every path is absolute.
  }

  @Override
  public Path getWorkingDirectory() {
    return path("");
  }
}
