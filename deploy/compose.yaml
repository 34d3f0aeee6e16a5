# nginx, two replicas and PostgreSQL. README.md says how to make the password and the keys.
name: convexd

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-replica: &replica
  <<: *confined
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    CONVEXD_API_KEYS_FILE: /run/secrets/keys
    CONVEXD_DATABASE: postgresql://convexd@database/convexd
    CONVEXD_DRAIN_TIMEOUT: "20"
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set it in deploy/.env}
  secrets: [keys]
  networks: [front, back]
  # These set the defaults of --threads and --memory-limit.
  cpus: ${REPLICA_CPUS:-2}
  mem_limit: ${REPLICA_MEMORY:-4g}
  stop_grace_period: 30s
  depends_on:
    database: {condition: service_healthy}

services:
  gateway:
    <<: *confined
    image: nginx:stable
    user: nginx
    ports: ["${GATEWAY_ADDRESS:-127.0.0.1:8080}:8080"]
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
      - /tmp # on disk, since it holds large bodies
    networks: [front]
    depends_on:
      replica1: {condition: service_healthy}
      replica2: {condition: service_healthy}

  replica1: *replica
  replica2: *replica

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: convexd
      POSTGRES_PASSWORD: *password
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [back]
    healthcheck:
      # Over TCP, which stays closed while the image makes the database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, convexd]
      interval: 2s
      start_period: 60s

networks:
  front:
  back:
    internal: true

volumes:
  database:

secrets:
  keys:
    file: secrets/keys
