# From the repository's root: docker build -f deploy/Dockerfile -t convexd .
# BASE may be any image of Debian 12.
ARG BASE=docker.io/library/debian:12-slim

FROM ${BASE} AS build
WORKDIR /source
COPY dev .
RUN ./dev setup
COPY . .
RUN cmake -B build -DBUILD_TESTING=OFF \
 && cmake --build build --parallel "$(nproc)" \
 && cmake --install build --strip

FROM ${BASE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      curl libamd2 libcjson1 libcsv3 libgomp1 liblapacke libmd0 libmetis5 libmicrohttpd12 \
      libmodpbase64-0 libopenblas0-pthread libpq5 libsqlite3-0 libstdc++6 libunistring2 zlib1g \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/* \
 && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin convexd \
 && install -d -o convexd -g convexd -m 700 /data
COPY --from=build /usr/local/bin/convexd /usr/local/bin/

# A number, so that Kubernetes can tell that it is not root. It writes nowhere but in /data.
USER 10001:10001
ENV CONVEXD_HOST=0.0.0.0 CONVEXD_PORT=8080 CONVEXD_DATA_DIR=/data SQLITE_TMPDIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s \
  CMD curl --fail --silent --noproxy '*' "http://127.0.0.1:$CONVEXD_PORT/healthz" || exit 1
ENTRYPOINT ["/usr/local/bin/convexd"]
