# From the repository's root: docker build -f deploy/Dockerfile -t convexd .
# BASE may be any image of Debian 12.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /source
COPY dev .
RUN ./dev setup
COPY . .
RUN cmake -B build -DBUILD_TESTING=OFF && ./dev package

FROM ${BASE}
COPY --from=build /source/build/convexd_*.deb /tmp/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends curl /tmp/*.deb \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/* /var/cache/apt/* \
 && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin convexd \
 && install -d -o convexd -g convexd -m 700 /data

# A number, so that Kubernetes can tell that it is not root. It writes nowhere but in /data.
USER 10001:10001
ENV CONVEXD_HOST=0.0.0.0 CONVEXD_PORT=8080 CONVEXD_DATA_DIR=/data SQLITE_TMPDIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s \
  CMD curl --fail --silent --noproxy '*' "http://127.0.0.1:$CONVEXD_PORT/healthz" || exit 1
ENTRYPOINT ["/usr/bin/convexd"]
