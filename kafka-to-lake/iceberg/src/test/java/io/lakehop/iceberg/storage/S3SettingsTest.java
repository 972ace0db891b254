package io.lakehop.iceberg.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.iceberg.Configs;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.LakeConfig;
import java.util.Map;
import org.junit.jupiter.api.Test;

class S3SettingsTest {
  private static Map<String, String> of(String warehouse, String hadoop) {
    LakeConfig lake =
        Configs.read(
                "lake: {iceberg: {catalog: {type: rest, uri: 'http://127.0.0.1:1', warehouse: '%s'}}, hadoop: {%s}}"
                    .formatted(warehouse, hadoop),
                ConfigPart.LAKE)
            .requireLake();
    return S3Settings.forIceberg(lake, HadoopSettings.of(lake.hadoop(), Map::of));
  }

  @Test
  void hadoopsEncryptionIsTakenOrRefusedAndNeverDropped() {
    String kms =
        "fs.s3a.encryption.algorithm: SSE-KMS, fs.s3a.encryption.key: all, fs.s3a.bucket.own.encryption.key: mine";
    assertThat(of("s3a://lake/x", kms))
        .containsEntry("s3.sse.type", "kms")
        .containsEntry("s3.sse.key", "all");
    assertThat(of("s3a://own", kms)).containsEntry("s3.sse.key", "mine");
    assertThat(of("s3://lake", "fs.s3a.server-side-encryption-algorithm: AES256"))
        .containsEntry("s3.sse.type", "s3");
    assertThatThrownBy(() -> of("a-name", kms)).hasMessageContaining("encrypt single buckets");
    assertThatThrownBy(() -> of("s3://lake", "fs.s3a.encryption.algorithm: CSE-KMS"))
        .hasMessageContaining("s3.sse.type");
    assertThat(of("hdfs://cluster/x", "fs.s3a.encryption.algorithm: CSE-KMS"))
        .doesNotContainKey("s3.sse.type");
  }
}
