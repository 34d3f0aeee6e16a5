# A job's result lists the reply of each solving route, and /qp and /cone share theirs.
api/openapi.json:
  no-illogical-composition-keywords:
    - "#/components/schemas/Job/properties/result/anyOf/2"
