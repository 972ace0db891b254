# Alerts on Lakehop's metrics, which docs/reference/metrics.md lists.
# With several pipelines in one Prometheus, repeat the first two rules with a job_name for each.
# A job that keeps restarting has gaps in its metrics, which max_over_time bridges.
groups:
  - name: lakehop
    rules:
      - alert: LakehopCdcToKafkaDown
        expr: absent(flink_taskmanager_job_task_operator_lakehop_binlog_bytes_behind >= 0)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "cdc-to-kafka is down, or cannot read Kafka."
          description: "See its job in Flink, and run `lakehop check`."
      - alert: LakehopKafkaToLakeDown
        expr: absent(flink_taskmanager_job_task_operator_lakehop_lake_lag_seconds >= 0)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "kafka-to-lake is down, or cannot read Kafka."
          description: "See its job in Flink, and run `lakehop check`."
      - alert: LakehopRowsNotArriving
        expr: max by (where, code) (flink_jobmanager_job_operator_coordinator_enumerator_lakehop_where_code_problem) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Rows are not arriving: {{ $labels.code }} in {{ $labels.where }}."
          description: "`lakehop status` gives the cause and the fix."
      - alert: LakehopTableBlocked
        expr: max by (job_name, table) (max_over_time(flink_taskmanager_job_task_operator_lakehop_table_blocked[2m])) == 1
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.table }} is blocked."
          description: "`lakehop status` gives the cause and the fix."
      - alert: LakehopBinlogHeadroomLow
        expr: |
          flink_taskmanager_job_task_operator_lakehop_binlog_headroom_seconds < 6 * 3600
            and (flink_taskmanager_job_task_operator_lakehop_binlog_headroom_seconds
                < flink_taskmanager_job_task_operator_lakehop_source_lag_seconds
              or flink_taskmanager_job_task_operator_lakehop_source_lag_unknown == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "MySQL may purge unread binlog in {{ $value | humanizeDuration }}."
          description: "Raise binlog_expire_logs_seconds, or every table will be read again."
      - alert: LakehopBehindMySql
        expr: max by (job_name) (max_over_time(flink_taskmanager_job_task_operator_lakehop_source_lag_seconds[2m])) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Kafka is {{ $value | humanizeDuration }} behind MySQL."
          description: "Run `lakehop status`. MySQL may be a replica that is behind, or its load above what cdc-to-kafka takes."
      - alert: LakehopLagUnknown
        expr: max by (job_name) (max_over_time(flink_taskmanager_job_task_operator_lakehop_source_lag_unknown[2m])) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "It is not known how far Kafka is behind MySQL."
          description: "`lakehop status` gives the cause and the fix."
      - alert: LakehopTableBehind
        expr: |
          max by (job_name, table, target) (
            max_over_time(flink_taskmanager_job_task_operator_lakehop_table_target_wait_seconds{target="iceberg"}[2m]) > 300
            or max_over_time(flink_taskmanager_job_task_operator_lakehop_table_target_wait_seconds{target="hive"}[2m]) > 900
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} is {{ $value | humanizeDuration }} behind in {{ $labels.target }}."
          description: "Run `lakehop status`. Hive is always up to one of its commit intervals behind."
      - alert: LakehopTableStale
        expr: max by (job_name, table) (max_over_time(flink_taskmanager_job_task_operator_lakehop_table_stale[2m])) == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} has been stale for an hour."
          description: "`lakehop status` says why. A large table waits for `lakehop resync`."
      - alert: LakehopDeadLetters
        expr: |
          max by (job_name, table) (
            delta(flink_taskmanager_job_task_operator_lakehop_table_target_dead_letters[15m])
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} has new records that do not parse."
          description: "Its table of dead letters has the reason for each."
