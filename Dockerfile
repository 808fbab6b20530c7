FROM python:3.12-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium \
    && rm -rf /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir -c /src/requirements.txt "/src[postgres]" \
    && { pip install --no-cache-dir --only-binary=:all: -r /src/requirements-lightpanda.txt \
        || echo "Going on without Lightpanda: Chromium does its work."; } \
    && rm -rf /src

RUN useradd --create-home tiercrawl && install -d -o tiercrawl /data
USER tiercrawl
WORKDIR /data
ENV TIERCRAWL_HOME=/data/home
ENTRYPOINT ["tiercrawl"]
CMD ["--help"]
