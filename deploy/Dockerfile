# From the top of a checkout: docker build --file deploy/Dockerfile --tag elicit .
FROM python:3.11-slim AS build
RUN python -m venv /opt/elicit
WORKDIR /source
COPY requirements.txt requirements-s3.txt ./
RUN /opt/elicit/bin/pip install --no-cache-dir --requirement requirements.txt --requirement requirements-s3.txt
COPY . .
RUN /opt/elicit/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim
COPY --from=build /opt/elicit /opt/elicit
RUN useradd --uid 1000 --create-home elicit && install -d -o elicit -m 700 /data
ENV PATH=/opt/elicit/bin:$PATH ELICIT_DATA_DIR=/data ELICIT_LOG_FORMAT=json
USER elicit
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz', timeout=10)"]
CMD ["elicit", "serve", "--host", "0.0.0.0"]
