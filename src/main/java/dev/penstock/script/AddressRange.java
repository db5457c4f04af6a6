package dev.penstock.script;

import com.google.common.net.InetAddresses;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;

/** The IP addresses that share their first bits with one. */
record AddressRange(InetAddress first, int bits) {
    /** Reads {@code 10.0.0.0/8} or a single address, without asking DNS. */
    static AddressRange parse(String text) {
        String[] parts = text.split("/", 2);
        InetAddress first = InetAddresses.forString(parts[0]);
        int length = first.getAddress().length * Byte.SIZE;
        int bits = parts.length == 1 ? length : Integer.parseInt(parts[1]);
        if (bits < 0 || bits > length) {
            throw new IllegalArgumentException("The prefix is longer than the address");
        }
        return new AddressRange(first, bits);
    }

    static List<AddressRange> parseAll(String... ranges) {
        return Stream.of(ranges).map(AddressRange::parse).toList();
    }

    boolean contains(InetAddress address) {
        int length = first.getAddress().length * Byte.SIZE;
        return address.getClass() == first.getClass()
                && InetAddresses.toBigInteger(address)
                                .xor(InetAddresses.toBigInteger(first))
                                .bitLength()
                        <= length - bits;
    }
}
