# Sayso for a team: see docs/compose.md. A setting without a value is passed on from .env, if it is set there.

# What every service must agree on. Nothing here is secret.
x-settings: &settings
  SAYSO_PORT:
  SAYSO_WEB_PORT:
  SAYSO_PUBLIC_URL:
  SAYSO_WEB_URL:
  SAYSO_PLUGINS_OFF:
  SAYSO_INSTALLED_PLUGINS:
  SAYSO_TYPEFULLY_ACCOUNTS:
  SAYSO_TYPEFULLY_URL:
  SAYSO_USER_MESSAGES_PER_MINUTE:
  SAYSO_AGENT_REQUESTS_PER_MINUTE:
  SAYSO_USER_TOKENS_PER_DAY:
  SAYSO_TIMEZONE:
  SAYSO_LOG_LEVEL:

x-redis: &redis
  SAYSO_REDIS_URL: redis://:${REDIS_PASSWORD:?see docs/compose.md}@redis:6379

x-telegram: &telegram
  SAYSO_TELEGRAM_TOKEN:
  SAYSO_TELEGRAM_API_URL:
  SAYSO_TELEGRAM_SENDS_PER_SECOND:
  SAYSO_TELEGRAM_CONCURRENCY:

x-models: &models
  SAYSO_MODEL_PROVIDER:
  SAYSO_MODEL_API_KEY:
  SAYSO_MODEL_URL:
  SAYSO_MODEL_API:
  SAYSO_MODEL_NAME:
  SAYSO_MODEL_TIMEOUT:
  SAYSO_MODEL_CONCURRENCY:
  SAYSO_MODEL_ALLOWED_HOSTS:
  SAYSO_MODEL_EXTRA_FIELDS:
  SAYSO_MODEL_INPUT_TOKENS:
  SAYSO_MODEL_OUTPUT_TOKENS:
  SAYSO_MODEL_HISTORY_TOKENS:
  SAYSO_MODEL_SUMMARY_TOKENS:
  SAYSO_MODEL_EXCERPT_TOKENS:
  SAYSO_MODEL_DRAFT_TOKENS:
  SAYSO_VOICE_API_KEY:
  SAYSO_VOICE_URL:
  SAYSO_VOICE_MODEL:
  SAYSO_VOICE_LANGUAGE:
  SAYSO_VISION_API_KEY:
  SAYSO_VISION_URL:
  SAYSO_VISION_MODEL:

# For the services that call out. A proxy's address may hold a password.
x-network: &network
  HTTPS_PROXY:
  https_proxy:
  HTTP_PROXY:
  http_proxy:
  NO_PROXY:
  no_proxy:
  SSL_CERT_FILE:
  SSL_CERT_DIR:

# Each is mounted where its setting names it. Compose cannot leave a mount out, so one that is not set is /dev/null.
x-certificates: &certificates
  - &certificate-file "${SSL_CERT_FILE:-/dev/null}:${SSL_CERT_FILE:-/run/no-certificate-file}:ro"
  - &certificate-folder "${SSL_CERT_DIR:-/dev/null}:${SSL_CERT_DIR:-/run/no-certificate-folder}:ro"

x-image: &image
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *image
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-health: &health
  interval: 30s
  timeout: 15s
  start_period: 30s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    stop_grace_period: 30s
    shm_size: 512mb # Parallel queries and vacuums can outgrow Docker's 64 MB. Only what is used takes memory.
    # Postgres's error messages quote values, so they stay out of its log.
    command:
      - postgres
      - --max_connections=300
      - --log_min_messages=log
      - --log_error_verbosity=terse
      - --log_min_error_statement=panic
    environment:
      POSTGRES_USER: sayso
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/compose.md}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C --locale-provider=builtin --builtin-locale=C.UTF-8
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the image's first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=sayso]
      interval: 5s
      start_period: 60s

  # It holds only doorbells and news for Flower, so it saves nothing.
  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?see docs/compose.md}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/compose.md}
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s

  # The only login as Postgres's superuser. It makes the user who owns the database, and ends.
  owner:
    image: postgres:17
    command: [psql, --no-psqlrc, --quiet, --file=/compose-owner.sql]
    environment:
      PGHOST: postgres
      PGUSER: sayso
      PGPASSWORD: ${POSTGRES_PASSWORD:?see docs/compose.md}
      OWNER_PASSWORD: ${OWNER_PASSWORD:?see docs/compose.md}
    volumes: ["./compose-owner.sql:/compose-owner.sql:ro,z"]
    depends_on:
      postgres: {condition: service_healthy}

  migrate:
    <<: *image
    command: [migrate]
    environment:
      SAYSO_DATABASE_URL: &owner postgresql://sayso_owner:${OWNER_PASSWORD}@postgres:5432/sayso
      SAYSO_LOGIN_PASSWORDS: >-
        ingress=${INGRESS_PASSWORD:?see docs/compose.md},
        runtime=${RUNTIME_PASSWORD:?see docs/compose.md},
        executor=${EXECUTOR_PASSWORD:?see docs/compose.md},
        notifier=${NOTIFIER_PASSWORD:?see docs/compose.md},
        web=${WEB_PASSWORD:?see docs/compose.md},
        flower=${FLOWER_PASSWORD:?see docs/compose.md}
    depends_on:
      owner: {condition: service_completed_successfully}

  ingress:
    <<: *service
    command: [run, ingress]
    environment:
      <<: [*settings, *redis, *network, *telegram]
      SAYSO_DATABASE_URL: postgresql://sayso_ingress_login:${INGRESS_PASSWORD}@postgres:5432/sayso
      SAYSO_HOST: 0.0.0.0
      SAYSO_TELEGRAM_WEBHOOK_SECRET:
    ports: ["${SAYSO_HOST:-127.0.0.1}:${SAYSO_PORT:-8480}:${SAYSO_PORT:-8480}"]
    volumes: *certificates
    healthcheck: {<<: *health, test: [CMD, sayso, health, ingress]}

  runtime:
    <<: *service
    command: [run, runtime]
    environment:
      # The bot token is for downloading voice notes and photos.
      <<: [*settings, *redis, *network, *telegram, *models]
      SAYSO_DATABASE_URL: postgresql://sayso_runtime_login:${RUNTIME_PASSWORD}@postgres:5432/sayso
      SAYSO_SECRET_KEY: &secret-key ${SAYSO_SECRET_KEY:?see docs/compose.md}
    volumes: *certificates
    healthcheck: {<<: *health, test: [CMD, sayso, health, runtime]}

  executor:
    <<: *service
    command: [run, executor]
    environment:
      <<: [*settings, *redis, *network]
      SAYSO_DATABASE_URL: postgresql://sayso_executor_login:${EXECUTOR_PASSWORD}@postgres:5432/sayso
      SAYSO_SECRET_KEY: *secret-key
      SAYSO_TYPEFULLY_API_KEY:
    volumes: *certificates
    healthcheck: {<<: *health, test: [CMD, sayso, health, executor]}

  notifier:
    <<: *service
    command: [run, notifier]
    environment:
      <<: [*settings, *redis, *network, *telegram]
      SAYSO_DATABASE_URL: postgresql://sayso_notifier_login:${NOTIFIER_PASSWORD}@postgres:5432/sayso
    volumes: *certificates
    healthcheck: {<<: *health, test: [CMD, sayso, health, notifier]}

  web:
    <<: *service
    command: [run, web]
    environment:
      <<: [*settings, *redis]
      SAYSO_DATABASE_URL: postgresql://sayso_web_login:${WEB_PASSWORD}@postgres:5432/sayso
      SAYSO_WEB_HOST: 0.0.0.0
      # The console encrypts the secrets that an admin gives a plugin.
      SAYSO_SECRET_KEY: *secret-key
      SAYSO_MONITORING_PASSWORD: &monitoring ${SAYSO_MONITORING_PASSWORD:?see docs/compose.md}
    ports: ["${SAYSO_WEB_HOST:-127.0.0.1}:${SAYSO_WEB_PORT:-8481}:${SAYSO_WEB_PORT:-8481}"]
    healthcheck: {<<: *health, test: [CMD, sayso, health, web]}

  flower:
    <<: *service
    command: [run, flower]
    environment:
      <<: *redis
      SAYSO_DATABASE_URL: postgresql://sayso_flower_login:${FLOWER_PASSWORD}@postgres:5432/sayso
      SAYSO_FLOWER_HOST: 0.0.0.0
      SAYSO_FLOWER_PORT:
      SAYSO_MONITORING_PASSWORD: *monitoring
    ports: ["${SAYSO_FLOWER_HOST:-127.0.0.1}:${SAYSO_FLOWER_PORT:-5555}:${SAYSO_FLOWER_PORT:-5555}"]
    healthcheck: {<<: *health, test: [CMD, sayso, health, flower]}

  # Runs only for one command at a time: docker compose run --rm admin user list
  admin:
    <<: *image
    profiles: [admin]
    environment:
      <<: [*settings, *redis, *network, *telegram, *models]
      SAYSO_DATABASE_URL: *owner
      SAYSO_SECRET_KEY: *secret-key
      SAYSO_TYPEFULLY_API_KEY:
    volumes: ["admin:/home/sayso", *certificate-file, *certificate-folder]
    depends_on:
      owner: {condition: service_completed_successfully}

volumes:
  postgres:
  admin:
