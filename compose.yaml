# PostgreSQL and three workers that share one crawl. See docs/cluster.md.
services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: tiercrawl
      POSTGRES_PASSWORD: ${PGPASSWORD:?choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that first sets the database up listens only on its socket.
      test: pg_isready -h localhost -U tiercrawl
      interval: 2s
      retries: 30
    restart: unless-stopped

  worker:
    build: .
    command:
      - crawl
      - ${URL:?give the site to crawl}
      - --store=postgresql://tiercrawl@postgres/tiercrawl
      - --job=${JOB:-crawl}
    environment:
      PGPASSWORD: ${PGPASSWORD}
    # Without a terminal, each worker would print all of the job's records into its log.
    tty: true
    init: true
    shm_size: 1gb
    depends_on:
      postgres:
        condition: service_healthy
    deploy:
      replicas: 3
    restart: on-failure:5

volumes:
  database:
