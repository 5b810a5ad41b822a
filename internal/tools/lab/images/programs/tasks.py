"""A task queue in Redis: `api` hands out work and waits for it, and `worker` does it."""
import argparse
import logging
import os
import time
import uuid

import redis

import web

parser = argparse.ArgumentParser()
parser.add_argument("role", choices=["api", "worker"])
parser.add_argument("--port", type=int, default=8000)
parser.add_argument("--spool", default="/var/spool/tasks")
args = parser.parse_args()
log = logging.getLogger(args.role)
queue = os.environ.get("QUEUE", "default")
broker = redis.Redis.from_url(os.environ.get("BROKER_URL", "redis://localhost:6379/0"), password=os.environ.get("BROKER_PASSWORD"), socket_timeout=3)


def submit():
    task = uuid.uuid4().hex
    broker.lpush(queue, task)
    result = broker.blpop(task, timeout=int(os.environ.get("RESULT_TIMEOUT", "2")))
    if result is None:
        raise TimeoutError(f"task {task} did not finish")
    return result[1].decode()


def work():
    log.info("Consuming from %s", queue)
    while True:
        try:
            if item := broker.brpop(queue, timeout=1):
                task = item[1].decode()
                with open(os.path.join(args.spool, "last-task"), "w") as file:
                    file.write(task)
                broker.lpush(task, "done")
                log.info("Task %s succeeded", task)
        except redis.ConnectionError as error:
            log.error("Cannot reach the broker: %s Trying again in 2 seconds", error)
            time.sleep(2)
        finally:
            # A new connection each time, so that a change of the network shows at once.
            broker.connection_pool.disconnect()


def fresh(handler):
    def call():
        try:
            return handler()
        finally:
            broker.connection_pool.disconnect(inuse_connections=False)

    return call


if args.role == "worker":
    work()
web.serve("0.0.0.0", args.port, {"/": fresh(submit), "/ready": fresh(lambda: str(broker.ping())), "/live": lambda: "ok"})
