# A server on PostgreSQL. docs/operations.md has the steps.
services:
  toolcrib:
    build: .
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      TOOLCRIB_DATABASE_URL: postgresql://toolcrib@postgres/toolcrib
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      TOOLCRIB_SECRET_KEY: ${TOOLCRIB_SECRET_KEY:?set it in .env}
      TOOLCRIB_PUBLIC_URL: ${TOOLCRIB_PUBLIC_URL:-http://localhost:8765}
      TOOLCRIB_ALLOWED_HOST: toolcrib  # the name by which the other containers call it
      TOOLCRIB_WORKERS: ${TOOLCRIB_WORKERS:-2}
    ports: ["127.0.0.1:8765:8765"]
    stop_grace_period: 70s  # longer than --drain-seconds
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: toolcrib
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since on its first start it listens on a socket alone before it is ready.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=toolcrib]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
