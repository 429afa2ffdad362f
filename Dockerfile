FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
RUN uv venv /opt/sayso && uv pip install --python /opt/sayso --no-cache --compile-bytecode .
RUN /opt/sayso/bin/python -P -m sayso_runtime.interpreter.encoder_files /opt/sayso/encoder

FROM python:3.11-slim
RUN useradd --create-home --uid 10001 sayso
COPY --from=build /opt/sayso /opt/sayso
ENV PATH=/opt/sayso/bin:$PATH PYTHONUNBUFFERED=1 SAYSO_ENCODER_FOLDER=/opt/sayso/encoder
USER 10001
WORKDIR /home/sayso
ENTRYPOINT ["sayso"]
