# `docker compose up` serves Owlery at http://127.0.0.1:8000. docs/operating.md has the rest.
name: owlery

x-build: &build
  context: .
  dockerfile: toolchain-images/Dockerfile
  # Each is taken from the environment, if it is set there.
  args: [BASE_IMAGE, RUST_IMAGE, NODE_IMAGE, SEAWEEDFS_IMAGE, PROVIDERS, VERUS, VERUS_SHA256]

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [inside]
  restart: unless-stopped

x-store: &store
  <<: *confined
  image: owlery-stores
  pull_policy: never
  depends_on:
    secrets: { condition: service_completed_successfully }

x-often: &often { interval: 5s, timeout: 30s, retries: 12 }

x-owlery: &owlery
  <<: *confined
  # Bubblewrap makes a user namespace and mounts its own /proc there, which Docker's defaults forbid.
  security_opt:
    - "no-new-privileges:true"
    - seccomp=deploy/seccomp.json
    - apparmor=${APPARMOR_PROFILE:-unconfined} # `owlery` on Ubuntu 24.04: see deploy/apparmor/owlery.
    - systempaths=unconfined
  env_file: [{ path: owlery.env, required: false }]
  environment:
    OWLERY_ARTIFACTS_URL: s3://owlery/artifacts
    OWLERY_SIGNING_KEY_FILE: /signing/key.pem
    AWS_ENDPOINT: http://s3:8333
  pids_limit: 4096
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
    s3: { condition: service_healthy }

services:
  secrets:
    <<: *confined
    build: { <<: *build, target: stores }
    image: owlery-stores
    command: [store, secrets]
    volumes: ["secrets:/secrets"]
    restart: "no"

  postgres:
    <<: *store
    command: [store, postgres]
    stop_signal: SIGINT
    volumes: ["secrets:/secrets:ro", "postgres:/data"]
    healthcheck: { <<: *often, test: [CMD, pg_isready, --host, 127.0.0.1] }

  redis:
    <<: *store
    command: [store, redis]
    volumes: ["secrets:/secrets:ro"]
    healthcheck: { <<: *often, test: [CMD, redis-cli, ping] }

  s3:
    <<: *store
    command: [store, s3]
    volumes: ["secrets:/secrets:ro", "s3:/data"]
    healthcheck: { <<: *often, test: [CMD, store, s3-ready] }

  api:
    <<: *owlery
    build: { <<: *build, target: api }
    image: owlery-api
    ports: ["127.0.0.1:${PORT:-8000}:8000"]
    networks: [inside, outside]
    volumes: ["secrets:/secrets:ro", /data]
    mem_limit: 8g
    healthcheck: { <<: *often, test: [CMD, curl, -fsS, "127.0.0.1:8000/readyz"] }

  worker:
    <<: *owlery
    build: { <<: *build, target: worker }
    image: owlery-worker
    volumes: ["secrets:/secrets:ro", "signing:/signing", /data]
    mem_limit: 10g
    stop_grace_period: 75s
    healthcheck: { <<: *often, test: [CMD-SHELL, "find /data/worker-alive -mmin -1 | grep -q ."] }

networks:
  inside: { internal: true }
  outside:

volumes:
  postgres:
  s3:
  secrets:
  signing:
