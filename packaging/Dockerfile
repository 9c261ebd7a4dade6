# An image that holds only the relocatable bundle, for other Dockerfiles to COPY from:
#   docker build -t abilock -f packaging/Dockerfile .
FROM debian:bookworm-slim AS build
COPY . /source
WORKDIR /source
RUN ./dev bundle

FROM scratch
COPY --from=build /source/dist/abilock /
