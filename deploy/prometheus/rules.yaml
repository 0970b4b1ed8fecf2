# Alerts on the server's metrics, from a job named "spillway". Thresholds come from each service's SLA.
groups:
  - name: spillway-sla
    rules:
      # Only the leader gives targets. While there is none, as without Postgres, the last ones stand.
      - record: service:spillway_sla_availability_target:ratio
        expr: >-
          max by (environment, service) (spillway_sla_availability_target_ratio)
          or (service:spillway_sla_availability_target:ratio unless on () spillway_leader == 1)
      - record: service:spillway_sla_p99_target:seconds
        expr: >-
          max by (environment, service) (spillway_sla_p99_target_seconds)
          or (service:spillway_sla_p99_target:seconds unless on () spillway_leader == 1)

      # At a burn rate of 1, the error budget is spent as fast as it is earned.
      - record: service:spillway_sla_burn:rate5m
        expr: >-
          sum by (environment, service) (rate(spillway_sla_bad_calls_total[5m]))
          / (sum by (environment, service) (rate(spillway_sla_calls_total[5m])) > 0)
          / (1 - service:spillway_sla_availability_target:ratio)
      - record: service:spillway_sla_burn:rate30m
        expr: >-
          sum by (environment, service) (rate(spillway_sla_bad_calls_total[30m]))
          / (sum by (environment, service) (rate(spillway_sla_calls_total[30m])) > 0)
          / (1 - service:spillway_sla_availability_target:ratio)
      - record: service:spillway_sla_burn:rate1h
        expr: >-
          sum by (environment, service) (rate(spillway_sla_bad_calls_total[1h]))
          / (sum by (environment, service) (rate(spillway_sla_calls_total[1h])) > 0)
          / (1 - service:spillway_sla_availability_target:ratio)
      - record: service:spillway_sla_burn:rate6h
        expr: >-
          sum by (environment, service) (rate(spillway_sla_bad_calls_total[6h]))
          / (sum by (environment, service) (rate(spillway_sla_calls_total[6h])) > 0)
          / (1 - service:spillway_sla_availability_target:ratio)

      - alert: SpillwayBudgetFastBurn
        expr: >-
          service:spillway_sla_burn:rate1h > 14.4
          and service:spillway_sla_burn:rate5m > 14.4
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.service }} in {{ $labels.environment }} spends its error budget {{ printf "%.0f" $value }} times too fast'

      - alert: SpillwayBudgetSlowBurn
        expr: >-
          service:spillway_sla_burn:rate6h > 6
          and service:spillway_sla_burn:rate30m > 6
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.service }} in {{ $labels.environment }} spends its error budget {{ printf "%.0f" $value }} times too fast'

      # Calls are counted against the target itself, which a quantile between two buckets cannot match.
      - alert: SpillwayP99AboveTarget
        expr: >-
          service:spillway_sla_p99_target:seconds
          and sum by (environment, service) (rate(spillway_sla_slow_calls_total[5m]))
          / sum by (environment, service) (rate(spillway_sla_timed_calls_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.service }} in {{ $labels.environment }} misses its P99 target of {{ humanizeDuration $value }}'

  - name: spillway-fleet
    rules:
      - alert: SpillwayBreakerOpen
        expr: >-
          sum by (environment, service, rule, resource) (spillway_breakers_open) > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.service }} in {{ $labels.environment }} has a breaker open on {{ $labels.resource }}'

      - alert: SpillwayDegraded
        expr: >-
          max by (environment, service) (spillway_degradation_level) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.service }} in {{ $labels.environment }} is still at degradation level {{ $value }}'

      - alert: SpillwayWithoutStore
        expr: >-
          sum by (environment, service) (rate(spillway_rule_without_store_total[2m])) > 0
        for: 3m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.service }} in {{ $labels.environment }} decides fleet-wide limits without the store'

      - alert: SpillwayInstancesBehind
        expr: >-
          sum by (environment, service) (spillway_instances_behind) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.service }} in {{ $labels.environment }} has instances on old rules'

      - alert: SpillwayReplicaDown
        expr: >-
          up{job="spillway"} == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: 'Replica {{ $labels.instance }} cannot be scraped'

      - alert: SpillwayNoLeader
        expr: >-
          absent(spillway_leader == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'No replica leads, so triggers, alerts and history have stopped'
