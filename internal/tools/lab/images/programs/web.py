"""What the Python programs share: logging, signals and a web server."""
import logging
import os
import signal
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

logging.basicConfig(level=os.environ.get("LOG_LEVEL", "INFO"), format="%(asctime)s %(levelname)s [%(name)s] %(message)s")
signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
log = logging.getLogger("web")


def serve(host, port, routes):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = 404, "not found"
            if self.path in routes:
                try:
                    status, body = 200, routes[self.path]()
                except Exception:
                    log.exception("Exception on %s [GET]", self.path)
                    status, body = 500, "internal server error"
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_request(self, code="-", size="-"):
            if self.path == "/" or code != 200:
                log.info('%s "%s" %s', self.client_address[0], self.requestline, code)

    server = ThreadingHTTPServer((host, port), Handler)
    log.info("Listening on %s:%d", host, port)
    server.serve_forever()
