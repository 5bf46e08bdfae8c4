FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /out/switchboard ./cmd/switchboard
RUN /out/switchboard init /out/config

# Alpine has the wget that a health check needs.
FROM alpine:3.22
# A new named volume takes its owner from /data.
RUN apk add --no-cache ca-certificates \
 && adduser -D -H -u 10001 switchboard \
 && install -d -m 700 -o switchboard -g switchboard /data
COPY --from=build /out/switchboard /usr/local/bin/switchboard
COPY --from=build --chown=10001:10001 /out/config /config
ENV SWITCHBOARD_LISTEN=0.0.0.0:8080 SWITCHBOARD_DATA_DIR=/data
USER 10001:10001
WORKDIR /config
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["switchboard"]
CMD ["serve", "--config", "/config/switchboard.yaml"]
