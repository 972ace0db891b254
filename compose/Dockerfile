# Lakehop's jars and its command, beside Flink's client. The context is the repository's root.
FROM maven:3.9.16-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2,sharing=locked \
    mvn -B -ntp -Dmaven.test.skip=true -pl cli/tarball -am package \
    && mkdir /lakehop \
    && tar -xzf dist/target/lakehop-*.tar.gz -C /lakehop --strip-components=1 \
    && rm -r /lakehop/local-stack

FROM flink:1.20.3-java17
COPY --from=build /lakehop /opt/lakehop
