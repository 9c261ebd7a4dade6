# An application image whose packages are known to load. See docs/docker.md.

# This stage has no Python and no GPU. It fails if the committed lock is stale or does not link.
FROM debian:trixie-slim AS lock
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates
COPY --from=abilock / /usr/local
WORKDIR /app
COPY requirements.txt requirements.lock ./
RUN --mount=type=cache,target=/root/.cache/abilock \
    abilock resolve requirements.txt --locked \
    --python-version 3.13 --python-platform x86_64-manylinux_2_41 --cuda 12.8

FROM debian:trixie-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates python3-venv
COPY --from=abilock / /usr/local
COPY --from=lock /app/requirements.lock /app/
RUN --mount=type=cache,target=/root/.cache/pip \
    python3 -m venv /opt/venv && /opt/venv/bin/pip install --no-deps -r /app/requirements.lock
# Only here can the system's own libraries be seen.
RUN abilock check /opt/venv
ENV PATH=/opt/venv/bin:$PATH
