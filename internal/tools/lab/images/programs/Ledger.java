package com.example.ledger;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.Executors;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Fetches exchange rates, and books them in a journal on disk. */
public class Ledger {
    static {
        System.setProperty("java.util.logging.SimpleFormatter.format", "%1$tF %1$tT.%1$tL %4$s %3$s - %5$s%6$s%n");
        // Nothing is cached, so that a change of the network shows at once.
        System.setProperty("http.keepAlive", "false");
        System.setProperty("sun.net.inetaddr.ttl", "0");
    }

    private static final Logger LOG = Logger.getLogger(Ledger.class.getName());
    private final Properties settings = new Properties();
    private final URL rates;
    private final int timeout;
    private final Path journal;
    private final byte[] buffer;

    Ledger(String file) {
        try (InputStream in = new FileInputStream(file)) {
            settings.load(in);
            rates = new URL(settings.getProperty("rates.url"));
            timeout = (int) Duration.parse(settings.getProperty("rates.timeout", "PT2S")).toMillis();
            journal = Path.of(settings.getProperty("journal.dir"), "journal.log");
            buffer = new byte[Integer.parseInt(settings.getProperty("journal.buffer-mb", "4")) << 20];
        } catch (IOException | RuntimeException e) {
            throw new IllegalStateException("Failed to initialize application context", e);
        }
    }

    public static void main(String[] args) throws IOException {
        Ledger ledger = new Ledger(System.getenv().getOrDefault("APP_CONFIG", "application.properties"));
        int port = Integer.parseInt(ledger.settings.getProperty("server.port", "8080"));
        HttpServer server = HttpServer.create(new InetSocketAddress(port), 0);
        server.createContext("/api/entries", ledger::handle);
        server.createContext("/actuator/health", exchange -> reply(exchange, 200, "UP"));
        server.setExecutor(Executors.newCachedThreadPool());
        server.start();
        LOG.info("Started Ledger on port " + port);
    }

    private void handle(HttpExchange exchange) throws IOException {
        try {
            book();
        } catch (RuntimeException e) {
            LOG.log(Level.SEVERE, "Request processing failed", e);
            reply(exchange, 500, "error");
            return;
        }
        reply(exchange, 200, "booked");
    }

    private void book() {
        try {
            URLConnection connection = rates.openConnection();
            connection.setConnectTimeout(timeout);
            connection.setReadTimeout(timeout);
            try (InputStream in = connection.getInputStream()) {
                Files.writeString(journal, new String(buffer, 0, in.readNBytes(buffer, 0, buffer.length)));
            }
        } catch (IOException e) {
            throw new IllegalStateException("Could not book entry", e);
        }
    }

    private static void reply(HttpExchange exchange, int status, String body) throws IOException {
        exchange.sendResponseHeaders(status, body.length());
        exchange.getResponseBody().write(body.getBytes());
        exchange.close();
    }
}
