FROM python:3.12-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium \
    && rm -rf /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir -c /src/requirements.txt "/src[postgres]" && rm -rf /src

RUN useradd --create-home tiercrawl && install -d -o tiercrawl /data
USER tiercrawl
WORKDIR /data
ENV TIERCRAWL_HOME=/data/home
ENTRYPOINT ["tiercrawl"]
CMD ["--help"]
