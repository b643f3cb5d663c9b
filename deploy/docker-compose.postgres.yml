# Two relays on PostgreSQL, behind Caddy. Put BECKON_DOMAIN and POSTGRES_PASSWORD in deploy/.env, then:
#   docker compose -f deploy/docker-compose.postgres.yml up -d
name: beckon-postgres

x-relay: &relay
  build: ..
  restart: unless-stopped
  depends_on:
    postgres:
      condition: service_healthy
  env_file:
    - path: .env
      required: false
  environment:
    BECKON_PUBLIC_URL: https://${BECKON_DOMAIN:?set it to the domain name of the relay}
    BECKON_DATABASE_URL: postgres://beckon@postgres:5432/beckon
    # Apart from the URL, so that no character of it needs escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a long random password}
    # Docker's own ranges. The relays publish no port, so only Caddy reaches them.
    BECKON_TRUSTED_PROXIES: 172.16.0.0/12,192.168.0.0/16
  volumes:
    # Only the file of settings and backups: all data is in PostgreSQL.
    - files:/data
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  ulimits:
    nofile: 65536
  logging:
    driver: local

services:
  relay-1: *relay
  relay-2: *relay

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: beckon
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a long random password}
    volumes:
      - database:/var/lib/postgresql/data
    # As its own user from the start, it needs none of root's rights.
    user: postgres
    read_only: true
    tmpfs: ["/run/postgresql:mode=1777", /tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    logging:
      driver: local
    healthcheck:
      # Over TCP, since the temporary server of the first start listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=beckon]
      interval: 5s
      retries: 12

  caddy:
    image: caddy:2
    restart: unless-stopped
    depends_on: [relay-1, relay-2]
    ports:
      - 80:80
      - 443:443
      - 443:443/udp
    networks: [arrivals, default]
    environment:
      BECKON_DOMAIN: ${BECKON_DOMAIN}
      BECKON_UPSTREAMS: relay-1:7337 relay-2:7337
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    read_only: true
    tmpfs: [/config, /tmp]
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    security_opt: [no-new-privileges:true]

networks:
  # Without IPv6 here, Docker hands Caddy every IPv6 visitor from one address, and they share one limit on sign-ins.
  arrivals:
    enable_ipv6: true
    ipam:
      config:
        - subnet: fd6b:3c1e:7337:2::/64

volumes:
  files:
  database:
  certificates:
