# Plumbline decides the alerts, and these rules pass them on. One copy serves every job.
groups:
  - name: plumbline
    rules:
      - alert: PlumblineHighEce
        expr: plumbline_ece_alert == 1
        labels:
          severity: warning
        annotations:
          summary: 'The calibration error is high for {{ $labels.model }} ({{ $labels.group }}) in {{ $labels.log }}'
      - alert: PlumblineHighEce
        expr: plumbline_ece_alert == 2
        labels:
          severity: critical
        annotations:
          summary: 'The calibration error is high for {{ $labels.model }} ({{ $labels.group }}) in {{ $labels.log }}'
      - alert: PlumblineBias
        expr: plumbline_bias_alert == 1
        labels:
          severity: warning
        annotations:
          summary: 'The mean error is large for {{ $labels.model }} ({{ $labels.group }}) in {{ $labels.log }}'
      - alert: PlumblineBias
        expr: plumbline_bias_alert == 2
        labels:
          severity: critical
        annotations:
          summary: 'The mean error is large for {{ $labels.model }} ({{ $labels.group }}) in {{ $labels.log }}'
      - alert: PlumblineLowCoverage
        expr: plumbline_coverage_alert == 1
        labels:
          severity: warning
        annotations:
          summary: 'Conformal coverage has stayed low for {{ $labels.model }} ({{ $labels.group }}) in {{ $labels.log }}'
      - alert: PlumblineLowCoverage
        expr: plumbline_coverage_alert == 2
        labels:
          severity: critical
        annotations:
          summary: 'Conformal coverage has stayed low for {{ $labels.model }} ({{ $labels.group }}) in {{ $labels.log }}'
      - alert: PlumblineScoreDrift
        expr: plumbline_score_alert == 1
        labels:
          severity: warning
        annotations:
          summary: 'The newest scores have moved or gone missing for {{ $labels.model }} ({{ $labels.group }}) in {{ $labels.log }}'
      - alert: PlumblineStuckScores
        expr: plumbline_score_alert == 2
        labels:
          severity: critical
        annotations:
          summary: 'The predictions are stuck for {{ $labels.model }} ({{ $labels.group }}) in {{ $labels.log }}'
      - alert: PlumblineDecline
        expr: plumbline_decline_alert == 1
        labels:
          severity: warning
        annotations:
          summary: 'A group, a class or the skill has got worse for {{ $labels.model }} ({{ $labels.group }}) in {{ $labels.log }}'
      - alert: PlumblineJobStopped
        expr: time() - last_over_time(plumbline_run_timestamp_seconds[7d]) > last_over_time(plumbline_max_age_seconds[7d])
        labels:
          severity: critical
        annotations:
          summary: 'The job has not run for {{ $labels.model }} ({{ $labels.group }}) in {{ $labels.log }}'
      - alert: PlumblineLogStopped
        expr: plumbline_run_timestamp_seconds - plumbline_latest_prediction_timestamp_seconds > plumbline_max_age_seconds + plumbline_window_seconds
        labels:
          severity: warning
        annotations:
          summary: 'No new rows have come for {{ $labels.model }} ({{ $labels.group }}) in {{ $labels.log }}'
      - alert: PlumblineNoMetrics
        expr: absent(plumbline_alert)
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: 'Prometheus sees no Plumbline job'
