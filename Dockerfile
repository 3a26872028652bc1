FROM python:3.14-slim

RUN useradd --create-home --uid 1000 cbir && install -d -o cbir -m 700 /collection /home/cbir/.cache
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.lock /source && rm -r /source

USER cbir
ENV CBIR_HOME=/collection
VOLUME /collection
EXPOSE 8337
ENTRYPOINT ["cbir"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8337", "--no-browser"]
