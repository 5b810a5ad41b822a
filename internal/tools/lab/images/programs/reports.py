"""Serves a sum from PostgreSQL."""
import argparse
import configparser
import contextlib
import os

import psycopg2

import web

parser = argparse.ArgumentParser()
parser.add_argument("--config", default="/app/settings.ini")
settings = configparser.ConfigParser()
with open(parser.parse_args().config) as file:
    settings.read_file(file)
database = dict(settings["database"], password=os.environ["DB_PASSWORD"])


def report():
    with contextlib.closing(psycopg2.connect(**database)) as connection, connection.cursor() as cursor:
        cursor.execute(f"SELECT sum(amount) FROM {settings['report']['table']} LIMIT %s", [settings.getint("report", "page_size", fallback=20)])
        return f"total {cursor.fetchone()[0]}"


web.serve(settings.get("server", "host", fallback="127.0.0.1"), settings.getint("server", "port"), {"/": report, "/health": lambda: "ok"})
