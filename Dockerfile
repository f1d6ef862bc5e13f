FROM python:3.11-slim

# libgomp1 is for the local model.
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --no-create-home wellkept \
    && install --directory --owner wellkept --mode 0700 /data

ARG EXTRAS=postgres,encryption,local
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY bot bot
COPY adapters adapters
RUN python -m venv /opt/wellkept \
    && /opt/wellkept/bin/pip install --quiet --no-cache-dir --constraint constraints.txt ".[$EXTRAS]"

ENV PATH=/opt/wellkept/bin:$PATH HOME=/data WELLKEPT_HOME=/data
ENV WELLKEPT_WEB__HOST=0.0.0.0 WELLKEPT_WEB__PORT=8124
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8124
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD python -c "import http.client as h, sys; c = h.HTTPConnection('127.0.0.1', $WELLKEPT_WEB__PORT); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"
ENTRYPOINT ["wellkept"]
CMD ["run"]
