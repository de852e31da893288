# Targets: api, worker, and stores (for docker-compose.yml). The context is the repository's root.

# Verus's release needs a C library at least as new as Ubuntu 24.04's.
ARG BASE_IMAGE=debian:13-slim
ARG RUST_IMAGE=rust:1.95.0-slim-bookworm
ARG NODE_IMAGE=node:20.20.2-bookworm-slim
ARG SEAWEEDFS_IMAGE=chrislusf/seaweedfs:4.18

FROM ${RUST_IMAGE} AS rust
FROM ${NODE_IMAGE} AS node
FROM ${SEAWEEDFS_IMAGE} AS seaweedfs

FROM ${BASE_IMAGE} AS base
COPY toolchain-images/install-packages /usr/local/sbin/
RUN install-packages bubblewrap ca-certificates curl python3 tini
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home owlery && install -d -o owlery -m 700 /data /secrets /signing
ENV container=oci LANG=C.UTF-8 OWLERY_DATA_DIR=/data OWLERY_CACHE_DIR=/opt/cache OWLERY_LOG_FORMAT=json XDG_DATA_HOME=/opt/tools
ENTRYPOINT ["tini", "--"]

FROM base AS stores
RUN install-packages postgresql redis-server
COPY --from=seaweedfs /usr/bin/weed /usr/local/bin/
COPY toolchain-images/store /usr/local/bin/
USER 10001

FROM base AS with-rust
RUN install-packages gcc libc6-dev
COPY --from=rust /usr/local/rustup /usr/local/rustup
COPY --from=rust /usr/local/cargo /usr/local/cargo
ENV RUSTUP_HOME=/usr/local/rustup CARGO_HOME=/usr/local/cargo PATH=/usr/local/cargo/bin:$PATH

FROM with-rust AS build
RUN install-packages g++ make python3-venv
# Z3 4.12.5 has no wheel for Linux on Arm, so there pip compiles it. This comes first so that it is done only once.
COPY constraints.txt /
RUN python3 -m venv /opt/owlery && /opt/owlery/bin/pip install --quiet --no-cache-dir --constraint /constraints.txt z3-solver
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules /usr/local/lib/node_modules
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm
COPY . /source
RUN /opt/owlery/bin/pip install --quiet --no-cache-dir --constraint /constraints.txt /source && rm -r /source

FROM base AS api
COPY --from=build /opt/owlery /opt/owlery
COPY toolchain-images/owlery /usr/local/bin/
USER 10001
EXPOSE 8000
CMD ["owlery", "serve", "--host", "0.0.0.0", "--no-workers"]

FROM with-rust AS worker
# VERUS=yes downloads Verus's official release, whose digest is pinned. VERUS_SHA256 replaces that digest.
ARG VERUS=no
ARG VERUS_SHA256=
RUN [ "$VERUS" != yes ] || [ "$(uname -m)" = x86_64 ] \
    || { echo "Verus has no release for Linux on Arm. Build without VERUS=yes." >&2; exit 1; }
COPY --from=build /opt/owlery /opt/owlery
COPY toolchain-images/owlery /usr/local/bin/
RUN if [ "$VERUS" = yes ]; then rustup toolchain install 1.96.0 --profile minimal --no-self-update \
    && owlery toolchain install verus ${VERUS_SHA256:+--sha256 "$VERUS_SHA256"}; fi
ARG PROVIDERS="libcrux fast"
# A build may not make namespaces. The throwaway data folder keeps a signing key out of the image.
# Jobs need only the compiled libraries, and not the sources or the build folder that they came from.
RUN for provider in $PROVIDERS; do \
    OWLERY_DATA_DIR=/tmp/data owlery toolchain prepare --no-sandbox --provider "$provider" || exit; done \
    && rm -rf /tmp/data /opt/cache/cargo/*/target /opt/cache/cargo/*/vendor && chmod -R a+rX /opt/cache
USER 10001
CMD ["owlery", "worker"]
