FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund && npm run build
RUN npm ci --ignore-scripts --no-audit --no-fund --omit=dev --omit=optional --workspaces=false

FROM node:24-bookworm-slim
ENV NODE_ENV=production
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/package.json /app/deploy/entrypoint.sh ./
COPY --from=build /app/dist dist
# The image's `node` user, by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 7480
HEALTHCHECK --interval=10s --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:7480/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["sh", "entrypoint.sh"]
CMD ["serve", "--host", "0.0.0.0", "--port", "7480"]
