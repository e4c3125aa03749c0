FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN python -m venv /opt/toolcrib \
    && /opt/toolcrib/bin/pip install --no-cache-dir -c constraints.txt ".[aws,code,mysql,postgres,tracing]"

FROM python:3.11-slim
COPY --from=build /opt/toolcrib /opt/toolcrib
RUN useradd --uid 10001 --create-home toolcrib && install -d -o toolcrib /workspace
USER 10001
WORKDIR /workspace
ENV PATH=/opt/toolcrib/bin:$PATH TOOLCRIB_HOST=0.0.0.0 TOOLCRIB_JSON_LOGS=true
EXPOSE 8765
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8765/readyz', timeout=5)"]
ENTRYPOINT ["toolcrib"]
# As a flag, since Kubernetes sets TOOLCRIB_PORT to a URL wherever a service is named toolcrib.
CMD ["serve", "--port", "8765"]
