# On this machine only:  docker compose up
# With automatic HTTPS:  BECKON_DOMAIN=beckon.example docker compose --profile https up -d
name: beckon

services:
  relay:
    build: .
    restart: unless-stopped
    ports:
      - 127.0.0.1:7337:7337
    env_file:
      - path: .env
        required: false
    environment:
      BECKON_PUBLIC_URL: ${BECKON_PUBLIC_URL:-${BECKON_DOMAIN:+https://${BECKON_DOMAIN}}}
      # Docker's own ranges. Only this machine and Caddy reach the port; narrow them if you publish it further.
      BECKON_TRUSTED_PROXIES: ${BECKON_TRUSTED_PROXIES:-172.16.0.0/12,192.168.0.0/16}
    volumes:
      - data:/data
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    ulimits:
      nofile: 65536
    logging:
      driver: local

  caddy:
    image: caddy:2
    profiles: [https]
    restart: unless-stopped
    depends_on: [relay]
    ports:
      - 80:80
      - 443:443
      - 443:443/udp
    networks: [arrivals, default]
    environment:
      BECKON_DOMAIN: ${BECKON_DOMAIN:-localhost}
      BECKON_UPSTREAMS: relay:7337
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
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
        - subnet: fd6b:3c1e:7337:1::/64

volumes:
  data:
  certificates:
