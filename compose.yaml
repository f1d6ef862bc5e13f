# Put tokens and settings in .env, then: docker compose up --detach
#
# For PostgreSQL, add these to .env:
#   COMPOSE_PROFILES=postgres
#   POSTGRES_PASSWORD=some-letters-and-digits
#   WELLKEPT_DATABASE__URL=postgresql://wellkept:some-letters-and-digits@postgres/wellkept

x-wellkept: &wellkept
  build: .
  env_file:
    - path: .env
      required: false
  volumes: [data:/data]
  depends_on:
    postgres: {condition: service_healthy, required: false}
  restart: unless-stopped
  stop_grace_period: 30s # Replies under way get 20 seconds to finish.
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  logging:
    driver: local # It rotates, so that logs cannot fill the disk.

services:
  wellkept:
    <<: *wellkept
    ports: ["127.0.0.1:8124:8124"]

  worker:
    <<: *wellkept
    profiles: [postgres]
    command: [run, --worker-only]
    healthcheck: {disable: true} # It serves no HTTP. The other's /healthz reports the backlog.

  postgres:
    profiles: [postgres]
    image: postgres:15
    environment:
      POSTGRES_USER: wellkept
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=wellkept]
      interval: 5s
      retries: 20
    restart: unless-stopped

volumes:
  data:
  postgres:
