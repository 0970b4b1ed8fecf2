# promtool test rules deploy/prometheus/rules.test.yaml
rule_files: [rules.yaml]
evaluation_interval: 1m

tests:
  - name: the same 2% of failures, over two replicas, burns only the stricter target
    interval: 1m
    input_series:
      - series: spillway_leader{instance="a"}
        values: 1x20
      - series: spillway_sla_availability_target_ratio{environment="prod", service="strict", instance="a"}
        values: 0.999x20
      - series: spillway_sla_availability_target_ratio{environment="prod", service="lax", instance="a"}
        values: 0.99x20
      - series: spillway_sla_calls_total{environment="prod", service="strict", instance="a"}
        values: 0+500x20
      - series: spillway_sla_calls_total{environment="prod", service="strict", instance="b"}
        values: 0+500x20
      - series: spillway_sla_bad_calls_total{environment="prod", service="strict", instance="b"}
        values: 0+20x20
      - series: spillway_sla_calls_total{environment="prod", service="lax", instance="a"}
        values: 0+500x20
      - series: spillway_sla_calls_total{environment="prod", service="lax", instance="b"}
        values: 0+500x20
      - series: spillway_sla_bad_calls_total{environment="prod", service="lax", instance="b"}
        values: 0+20x20
    alert_rule_test:
      - eval_time: 10m
        alertname: SpillwayBudgetFastBurn
        exp_alerts:
          - exp_labels: { severity: critical, environment: prod, service: strict }
            exp_annotations:
              summary: strict in prod spends its error budget 20 times too fast
      - eval_time: 10m
        alertname: SpillwayBudgetSlowBurn
        exp_alerts:
          - exp_labels: { severity: warning, environment: prod, service: strict }
            exp_annotations:
              summary: strict in prod spends its error budget 20 times too fast
      - eval_time: 10m
        alertname: SpillwayNoLeader
        exp_alerts: []

  - name: targets outlast the leader
    interval: 1m
    input_series:
      - series: spillway_leader{instance="a"}
        values: 1 1 0x18
      - series: spillway_sla_availability_target_ratio{environment="prod", service="strict", instance="a"}
        values: 0.999 0.999 stale
      - series: spillway_sla_calls_total{environment="prod", service="strict", instance="a"}
        values: 0+500x20
      - series: spillway_sla_calls_total{environment="prod", service="strict", instance="b"}
        values: 0+500x20
      - series: spillway_sla_bad_calls_total{environment="prod", service="strict", instance="b"}
        values: 0+20x20
    alert_rule_test:
      - eval_time: 15m
        alertname: SpillwayBudgetFastBurn
        exp_alerts:
          - exp_labels: { severity: critical, environment: prod, service: strict }
            exp_annotations:
              summary: strict in prod spends its error budget 20 times too fast
      - eval_time: 15m
        alertname: SpillwayNoLeader
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No replica leads, so triggers, alerts and history have stopped

  - name: a target that is withdrawn ends its alert
    interval: 1m
    input_series:
      - series: spillway_leader{instance="a"}
        values: 1x20
      - series: spillway_sla_availability_target_ratio{environment="prod", service="strict", instance="a"}
        values: 0.999 0.999 stale
      - series: spillway_sla_calls_total{environment="prod", service="strict", instance="a"}
        values: 0+500x20
      - series: spillway_sla_calls_total{environment="prod", service="strict", instance="b"}
        values: 0+500x20
      - series: spillway_sla_bad_calls_total{environment="prod", service="strict", instance="b"}
        values: 0+20x20
    alert_rule_test:
      - eval_time: 4m
        alertname: SpillwayBudgetFastBurn
        exp_alerts: []

  - name: P99 is missed when over 1% of calls are slower than the target
    interval: 1m
    input_series:
      - series: spillway_leader{instance="a"}
        values: 1x20
      - series: spillway_sla_p99_target_seconds{environment="prod", service="slow", instance="a"}
        values: 0.2x20
      - series: spillway_sla_timed_calls_total{environment="prod", service="slow", instance="a"}
        values: 0+1000x20
      - series: spillway_sla_slow_calls_total{environment="prod", service="slow", instance="a"}
        values: 0+15x20
      - series: spillway_sla_p99_target_seconds{environment="prod", service="quick", instance="a"}
        values: 0.2x20
      - series: spillway_sla_timed_calls_total{environment="prod", service="quick", instance="a"}
        values: 0+1000x20
      - series: spillway_sla_slow_calls_total{environment="prod", service="quick", instance="a"}
        values: 0+5x20
    alert_rule_test:
      - eval_time: 10m
        alertname: SpillwayP99AboveTarget
        exp_alerts:
          - exp_labels: { severity: critical, environment: prod, service: slow }
            exp_annotations:
              summary: slow in prod misses its P99 target of 200ms

  - name: a breaker that stays open
    interval: 1m
    input_series:
      - series: spillway_breakers_open{environment="prod", service="shop", instance="a", rule="b", resource="payments"}
        values: 0 1 1 1 0
    alert_rule_test:
      - eval_time: 2m
        alertname: SpillwayBreakerOpen
        exp_alerts: []
      - eval_time: 3m
        alertname: SpillwayBreakerOpen
        exp_alerts:
          - exp_labels:
              { severity: warning, environment: prod, service: shop, rule: b, resource: payments }
            exp_annotations:
              summary: shop in prod has a breaker open on payments
      - eval_time: 4m
        alertname: SpillwayBreakerOpen
        exp_alerts: []
