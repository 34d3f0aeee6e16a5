telemetry: off
extends:
  - recommended-strict
rules:
  info-license: off # the project has none to name
  info-license-strict: off
