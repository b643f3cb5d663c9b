# Any Debian-based image with Node 22 or later, npm and a user of id 1000 will do.
ARG BASE=node:24-bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
COPY . .
# No install script runs: the build does not need SQLite, and its driver for this Node comes ready built.
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund \
 && for part in cli relay web; do NODE_ENV=production node "apps/$part/build.js" || exit 1; done \
 && npm pack --ignore-scripts --loglevel=warn \
 && npm install --global --prefix /out --ignore-scripts --no-audit --no-fund ./beckon-*.tgz \
 && cd /out/lib/node_modules/beckon \
 && rm -rf node_modules/better-sqlite3/deps node_modules/better-sqlite3/src \
 && node -e "new (require('better-sqlite3'))()"

FROM ${BASE}
LABEL org.opencontainers.image.title="Beckon" org.opencontainers.image.licenses="MIT"
COPY --from=build /out /usr/local
RUN install -d -o 1000 -g 1000 -m 700 /data
# The settings live in the volume too, at /data/beckon-relay/config.jsonc.
ENV NODE_ENV=production BECKON_HOST=0.0.0.0 BECKON_PORT=7337 BECKON_DATA_DIR=/data XDG_CONFIG_HOME=/data
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 7337
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.BECKON_PORT}/healthz`).then((r) => process.exit(r.ok ? 0 : 1), () => process.exit(1))"]
# No shell stands in between, so SIGTERM reaches the relay.
STOPSIGNAL SIGTERM
ENTRYPOINT ["beckon-relay"]
CMD ["serve"]
