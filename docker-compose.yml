# Set CBIR_PHOTOS, CBIR_DATABASE_PASSWORD and CBIR_TOKEN, here or in .env. docs/install.md has the steps.

x-cbir: &cbir
  build: .
  init: true
  restart: unless-stopped
  environment:
    CBIR_DATABASE_URL: postgresql://cbir@database/cbir
    PGPASSWORD: &password ${CBIR_DATABASE_PASSWORD:?set CBIR_DATABASE_PASSWORD to a password of your own}
    CBIR_TOKEN: ${CBIR_TOKEN:?set CBIR_TOKEN to a long random text}
  volumes:
    - type: bind
      source: ${CBIR_PHOTOS:?set CBIR_PHOTOS to the folder of photos}
      target: /photos
      read_only: true
    - collection:/collection
    - downloads:/home/cbir/.cache
  depends_on:
    database:
      condition: service_healthy

services:
  database:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: cbir
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, cbir]
      interval: 5s
      retries: 20

  daemon:
    <<: *cbir
    command: [ingest, --watch, /photos]
    healthcheck:
      test: [CMD, cbir, status]
      interval: 60s

  web:
    <<: *cbir
    command: [serve, --host, 0.0.0.0, --port, "8337", --no-browser, --no-daemon]
    ports:
      - 127.0.0.1:8337:8337
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - >-
          import os, urllib.request as web;
          web.urlopen(web.Request('http://127.0.0.1:8337/api/status',
          headers={'Authorization': 'Bearer ' + os.environ['CBIR_TOKEN']}))
      interval: 30s
      start_period: 5m

volumes:
  collection:
  database:
  downloads:
