package dev.penstock.cli;

import dev.penstock.server.Server;

public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        Server server = Server.start(System.getenv());
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
    }
}
