# The whole pipeline, for trying out. Its passwords are public, so ports open on loopback only.
name: lakehop

x-health: &health
  interval: 5s
  timeout: 10s
  retries: 6
  start_period: 3m

x-flink: &flink
  image: flink:1.20.3-java17
  restart: unless-stopped
  environment:
    JOB_MANAGER_RPC_ADDRESS: jobmanager
    TASK_MANAGER_NUMBER_OF_TASK_SLOTS: "6"
    FLINK_PROPERTIES: |
      metrics.reporter.prom.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
      metrics.reporter.prom.filterLabelValueCharacters: false
  # The image's /var/tmp is open to all, so the flink user can write to the volume.
  volumes: ["checkpoints:/var/tmp"]

x-lakehop: &lakehop
  build: {context: .., dockerfile: compose/Dockerfile}
  volumes: ["./lakehop.yaml:/etc/lakehop/lakehop.yaml:ro"]

# What lakehop.yaml refers to. Each hop gets only its own part.
x-both-hops: &both-hops
  KAFKA_SERVERS: kafka:9092
  CHECKPOINTS: file:///var/tmp/checkpoints
x-mysql: &mysql
  MYSQL_HOST: mysql
  MYSQL_PORT: "3306"
  MYSQL_PASSWORD: capture-secret
x-s3: &s3
  S3_ENDPOINT: http://s3:8333
  AWS_ACCESS_KEY_ID: lakehop-key
  AWS_SECRET_ACCESS_KEY: lake-secret
x-lake: &lake
  <<: *s3
  METASTORE_URI: thrift://metastore:9083

services:
  mysql:
    image: mysql:8.4.2
    restart: unless-stopped
    environment:
      MYSQL_ROOT_PASSWORD: root-secret
    volumes:
      - mysql:/var/lib/mysql
      - ./users.sql:/docker-entrypoint-initdb.d/users.sql:ro
    ports: ["127.0.0.1:${LAKEHOP_MYSQL_PORT:-13306}:3306"]
    healthcheck:
      <<: *health
      # Over TCP, which the server that only runs users.sql does not listen on.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]

  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:9092,CONTROLLER://:9093,OUTSIDE://:9094
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,OUTSIDE://127.0.0.1:${LAKEHOP_KAFKA_PORT:-19092}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT,OUTSIDE:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    volumes: ["kafka:/var/lib/kafka/data"]
    ports: ["127.0.0.1:${LAKEHOP_KAFKA_PORT:-19092}:9094"]
    healthcheck:
      <<: *health
      interval: 15s
      timeout: 30s
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # The bucket takes 7 volumes at once, which a small disk would not allow by default.
    command: [server, -s3, -ip=s3, -ip.bind=0.0.0.0, -volume.max=100, -master.telemetry=false]
    environment: *s3
    volumes: ["s3:/data"]
    ports: ["127.0.0.1:${LAKEHOP_S3_PORT:-18333}:8333"]
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8333/healthz"]

  bucket:
    image: chrislusf/seaweedfs:4.18
    entrypoint: [sh, -c, "echo 's3.bucket.create -name lake' | weed shell -master=s3:9333"]
    depends_on:
      s3: {condition: service_healthy}

  metastore:
    image: apache/hive:4.0.1
    restart: unless-stopped
    environment:
      <<: *s3
      SERVICE_NAME: metastore
      HIVE_CUSTOM_CONF_DIR: /etc/metastore
      # S3A, with which the metastore makes the folders of databases and tables.
      HADOOP_CLASSPATH: /opt/hadoop/share/hadoop/tools/lib/*
    volumes:
      - metastore:/opt/hive/data/warehouse
      - ./metastore:/etc/metastore:ro
    ports: ["127.0.0.1:${LAKEHOP_METASTORE_PORT:-19083}:9083"]
    depends_on:
      bucket: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, "exec 3<> /dev/tcp/127.0.0.1/9083"]

  jobmanager:
    <<: *flink
    command: [jobmanager]
    ports: ["127.0.0.1:${LAKEHOP_FLINK_PORT:-8081}:8081"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8081/overview"]

  taskmanager:
    <<: *flink
    command: [taskmanager]
    depends_on:
      jobmanager: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD-SHELL, "wget -q -O - http://jobmanager:8081/overview | grep -q '\"taskmanagers\":[1-9]'"]

  fill:
    <<: *lakehop
    command: [java, -jar, /opt/lakehop/jobs/load-generator.jar, -c, /etc/lakehop/lakehop.yaml,
      --user=shop, --password-env=SHOP_PASSWORD, --database=shop,
      "--rows=${LAKEHOP_ORDERS:-100000}", --changes=0]
    environment: &shop
      <<: [*both-hops, *mysql]
      SHOP_PASSWORD: shop-secret
    depends_on:
      mysql: {condition: service_healthy}

  generator:
    <<: *lakehop
    restart: unless-stopped
    command: [java, -jar, /opt/lakehop/jobs/load-generator.jar, -c, /etc/lakehop/lakehop.yaml,
      --user=shop, --password-env=SHOP_PASSWORD, --database=shop,
      "--rows=${LAKEHOP_ORDERS:-100000}", "--rate=${LAKEHOP_RATE:-100}"]
    environment: *shop
    depends_on:
      fill: {condition: service_completed_successfully}

  # Each hop is Flink's client, attached to its job: stopping the service cancels the job.
  # Flink 1.20.1 rejects its own client's heartbeats, and would cancel it after three minutes.
  cdc-to-kafka:
    <<: *lakehop
    restart: unless-stopped
    command: [flink, run, --jobmanager, "jobmanager:8081", --shutdownOnAttachedExit,
      -Dclient.heartbeat.interval=3650d, -Dclient.heartbeat.timeout=7300d,
      /opt/lakehop/jobs/cdc-to-kafka.jar, -c, /etc/lakehop/lakehop.yaml]
    environment:
      <<: [*both-hops, *mysql]
    depends_on:
      fill: {condition: service_completed_successfully}
      kafka: {condition: service_healthy}
      taskmanager: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD-SHELL, "wget -q -O - http://jobmanager:8081/jobs/overview | grep -q 'shop cdc-to-kafka\"[^{]*\"state\":\"RUNNING\"'"]

  kafka-to-lake:
    <<: *lakehop
    restart: unless-stopped
    command: [flink, run, --jobmanager, "jobmanager:8081", --shutdownOnAttachedExit,
      -Dclient.heartbeat.interval=3650d, -Dclient.heartbeat.timeout=7300d,
      /opt/lakehop/jobs/kafka-to-lake.jar, -c, /etc/lakehop/lakehop.yaml]
    environment:
      <<: [*both-hops, *lake]
    depends_on:
      kafka: {condition: service_healthy}
      metastore: {condition: service_healthy}
      taskmanager: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD-SHELL, "wget -q -O - http://jobmanager:8081/jobs/overview | grep -q 'shop kafka-to-lake\"[^{]*\"state\":\"RUNNING\"'"]

  trino:
    image: trinodb/trino:479
    restart: unless-stopped
    # Trino sizes its heap by the memory that it sees.
    mem_limit: 3g
    environment: *lake
    volumes: ["./trino:/etc/trino/catalog:ro"]
    ports: ["127.0.0.1:${LAKEHOP_TRINO_PORT:-8080}:8080"]
    depends_on:
      metastore: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, /usr/lib/trino/bin/health-check]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    command: [--config.file=/etc/prometheus/prometheus.yaml]
    volumes: ["./prometheus:/etc/prometheus:ro"]
    ports: ["127.0.0.1:${LAKEHOP_PROMETHEUS_PORT:-19090}:9090"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  # For `docker compose run --rm lakehop status`.
  lakehop:
    <<: *lakehop
    profiles: [command]
    entrypoint: [/opt/lakehop/bin/lakehop]
    command: [status]
    working_dir: /etc/lakehop
    environment:
      <<: [*both-hops, *mysql, *lake]

volumes:
  checkpoints:
  kafka:
  metastore:
  mysql:
  s3:
