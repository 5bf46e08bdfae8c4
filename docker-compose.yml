# Start:   cp .env.example .env, fill it in, then docker compose up -d
# Change:  cp -r configs/examples/shop config, set CONFIG_DIR=./config in .env, and edit config/switchboard.yaml
# Check:   docker compose run --rm gateway check --config /config/switchboard.yaml
# Apply:   docker compose exec gateway switchboard reload
name: switchboard

services:
  gateway:
    build: .
    restart: unless-stopped
    env_file: .env
    environment:
      SWITCHBOARD_LISTEN: 0.0.0.0:8080
      SWITCHBOARD_DATA_DIR: /data
      SWITCHBOARD_PUBLIC_URL: ${DOMAIN:+https://${DOMAIN}}
      SWITCHBOARD_PROXY: 172.16.0.0/12 # Docker's networks: only Caddy and this machine reach the gateway
      REDIS_URL: redis://redis:6379
    ports:
      - 127.0.0.1:${PORT:-8080}:8080
    volumes:
      # The files stay yours. The gateway runs as user 10001, which must be able to read them: chmod -R a+rX config
      - ${CONFIG_DIR:-./configs/examples/shop}:/config:z
      - data:/data
    depends_on:
      redis:
        condition: service_healthy
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8080/readyz"]
      interval: 10s
      timeout: 5s
      start_period: 30s
    stop_grace_period: 20s # the gateway takes up to 15s to finish its turns
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  redis:
    image: redis:8-alpine
    restart: unless-stopped
    # A write is on disk before it is acknowledged, and no key is ever dropped to make room.
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s
      timeout: 3s
      start_period: 60s # it answers with an error while it loads its log

  # HTTPS for DOMAIN, with a certificate that Caddy gets and renews.
  caddy:
    image: caddy:2-alpine
    profiles: [https]
    restart: unless-stopped
    command: [caddy, reverse-proxy, --from, "${DOMAIN:-}", --to, "gateway:8080"]
    ports: ["80:80", "443:443"]
    volumes:
      - certificates:/data
    depends_on: [gateway]

volumes:
  data:
  redis:
  certificates:
