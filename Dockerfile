FROM python:3.11-slim AS build
RUN python -m venv /opt/countersign
COPY . /source
RUN /opt/countersign/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim
COPY --from=build /opt/countersign /opt/countersign
RUN useradd --uid 10001 --create-home countersign
ENV PATH=/opt/countersign/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/countersign
ENTRYPOINT ["countersign"]
CMD ["run"]
