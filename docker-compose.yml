# Temporal on PostgreSQL, with its Web UI. `--profile worker` adds a ralph-client worker, and `--profile pool` hosts
# of a pool. See docs/docker.md.
name: ralph

x-password: &password ${POSTGRES_PASSWORD:-temporal}

x-setup: &setup
  image: temporalio/admin-tools:1.31.0
  entrypoint: [/bin/sh]
  restart: on-failure:5
  volumes:
    - ./docker:/ralph:ro

x-worker: &worker
  build:
    context: .
    args:
      AGENT_PACKAGES: ${AGENT_PACKAGES:-@anthropic-ai/claude-code}
      USER_ID: ${USER_ID:-1000}
  restart: unless-stopped
  # Agent calls are detached, so something has to reap them.
  init: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  depends_on:
    namespace: { condition: service_completed_successfully }

x-worker-variables: &worker-variables
  TEMPORAL_ADDRESS: temporal:7233
  RALPH_POOL_KEY:
  ANTHROPIC_API_KEY:
  CLAUDE_CODE_OAUTH_TOKEN:
  CODEX_API_KEY:
  OPENAI_API_KEY:
  GEMINI_API_KEY:
  COPILOT_GITHUB_TOKEN:
  GH_TOKEN:
  GITLAB_TOKEN:
  GITLAB_HOST:
  GITEA_TOKEN:
  GITEA_URL:
  LINEAR_API_KEY:
  JIRA_URL:
  JIRA_EMAIL:
  JIRA_API_TOKEN:

services:
  postgres:
    image: postgres:16.9
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: *password
    networks: [database]
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that only initialises the folder answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=temporal]
      interval: 3s
      retries: 40

  schema:
    <<: *setup
    command: [/ralph/schema.sh]
    environment:
      SQL_PASSWORD: *password
    networks: [database]
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: config/dynamicconfig/ralph.yaml
    networks: [default, database]
    ports:
      - ${BIND_ADDRESS:-127.0.0.1}:${GRPC_PORT:-7233}:7233
    volumes:
      - ./docker/dynamic-config.yaml:/etc/temporal/config/dynamicconfig/ralph.yaml:ro
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, '7233']
      interval: 3s
      retries: 60
    depends_on:
      schema: { condition: service_completed_successfully }

  namespace:
    <<: *setup
    command: [/ralph/namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    depends_on:
      temporal: { condition: service_healthy }

  ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports:
      - ${BIND_ADDRESS:-127.0.0.1}:${UI_PORT:-8080}:8080
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, '8080']
      interval: 5s
      retries: 20
    depends_on:
      namespace: { condition: service_completed_successfully }

  worker:
    <<: *worker
    profiles: [worker]
    hostname: docker
    environment: *worker-variables
    volumes:
      - worker-home:/home/node
      - ${PROJECT_DIR:-.}:/project

  host:
    <<: *worker
    profiles: [pool]
    command: [ralph-client, worker, --pool, '${POOL:-docker}', --slots, '${POOL_SLOTS:-1}']
    # A host drains on SIGTERM, and a call may take an hour.
    stop_grace_period: 70m
    environment:
      <<: *worker-variables
      GIT_CONFIG_COUNT: 1
      GIT_CONFIG_KEY_0: credential.https://github.com.helper
      GIT_CONFIG_VALUE_0: '!gh auth git-credential'
    volumes:
      # With no name, so that each replica has a home of its own.
      - /home/node

networks:
  database:
    internal: true

volumes:
  database:
  worker-home:
