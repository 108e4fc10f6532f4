# A worker that runs as an ordinary user. Temporal's native code needs glibc, so this is not Alpine.
FROM node:22.16.0-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22.16.0-bookworm-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates curl gh git openssh-client procps \
  && rm -rf /var/lib/apt/lists/*

ARG AGENT_PACKAGES=@anthropic-ai/claude-code
RUN npm install --global $AGENT_PACKAGES && npm cache clean --force

WORKDIR /opt/ralph-client
COPY --from=build /source/package.json ./
COPY --from=build /source/node_modules node_modules
COPY --from=build /source/dist dist
COPY --from=build /source/prompts prompts
COPY --from=build /source/assets assets
RUN ln -s /opt/ralph-client/dist/cli/main.js /usr/local/bin/ralph-client

# The owner of the mounted checkout, so that the worker may write there and git trusts it.
ARG USER_ID=1000
RUN usermod --non-unique --uid "$USER_ID" node
USER node
WORKDIR /project
CMD ["ralph-client", "worker"]
