# Prometheus alert rules for Sayso. docs/monitoring.md has the scrape job that they expect.
groups:
  - name: sayso
    rules:
      - alert: SaysoIsDown
        expr: up{job="sayso"} == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: The web service does not answer.

      - alert: SaysoIsInTrouble
        expr: sayso_trouble{code!~"paused|unknown_outcomes|messages_dropped|people_unreachable|disk_nearly_full"} == 1
        for: 1m
        labels: {severity: page}
        annotations:
          summary: Sayso has the trouble {{ $labels.code }}. `sayso status` says what to do.

      - alert: SaysoNeedsAnAdmin
        expr: sayso_trouble{code=~"unknown_outcomes|messages_dropped|people_unreachable|disk_nearly_full"} == 1
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Sayso has the trouble {{ $labels.code }}. `sayso status` says what to do.

      - alert: SaysoIsStillPaused
        expr: sayso_paused == 1
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: The switch {{ $labels.switch }} has been paused for an hour.

      - alert: SaysoTurnsAreFailing
        expr: sayso_recent_failed_turns >= 3
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Turns are failing with {{ $labels.code }}.
