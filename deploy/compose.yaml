# Two Elicit processes on PostgreSQL and Redis, on the ports that nginx.conf expects.
# Put POSTGRES_PASSWORD (letters and digits) and any ELICIT_ settings in deploy/.env.
name: elicit

x-elicit: &elicit
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  stop_grace_period: 30s
  env_file: .env
  environment:
    DATABASE_URL: postgresql://elicit:${POSTGRES_PASSWORD:?Set it in deploy/.env}@postgres/elicit
    REDIS_URL: redis://redis:6379/0
  # Both processes read the secret key from this volume, and keep files in it.
  volumes: ["data:/data"]
  ulimits:
    nofile: 65536
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  elicit-1:
    <<: *elicit
    ports: ["127.0.0.1:8001:8000"]

  elicit-2:
    <<: *elicit
    ports: ["127.0.0.1:8002:8000"]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: elicit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "elicit"]
      interval: 3s
      retries: 20

  # It carries only hints, so it stores nothing.
  redis:
    image: redis:7
    restart: unless-stopped
    command: ["redis-server", "--save", ""]

volumes:
  data:
  postgres:
