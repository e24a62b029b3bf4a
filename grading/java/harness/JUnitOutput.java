package truemark;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Keeps what is printed during a hidden test, or later by a thread that it started, off the real streams. */
final class JUnitOutput {
    private static final int KEPT_BYTES = 16_000;

    private final Channel host;
    private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
    private final InheritableThreadLocal<Boolean> startedByHiddenTest = new InheritableThreadLocal<>();
    private long bytesLeft;
    private boolean hidden;

    JUnitOutput(Channel host, long limit) {
        this.host = host;
        bytesLeft = limit;
        System.setOut(new Printer(gate(Runner.STDOUT)));
        System.setErr(new Printer(gate(Runner.STDERR)));
    }

    synchronized void hide(boolean hidden) {
        this.hidden = hidden;
        startedByHiddenTest.set(hidden);
    }

    synchronized byte[] takeHidden() {
        byte[] bytes = kept.toByteArray();
        kept.reset();
        return bytes;
    }

    private synchronized boolean keep(byte[] bytes, int start, int length) {
        if (!hidden && !Boolean.TRUE.equals(startedByHiddenTest.get())) {
            return false;
        }
        bytesLeft -= length;
        if (bytesLeft < 0) {
            host.send("output limit");
            Runtime.getRuntime().halt(1);
        }
        if (hidden) {
            kept.write(bytes, start, Math.min(length, KEPT_BYTES - kept.size()));
        }
        return true;
    }

    private OutputStream gate(OutputStream real) {
        return new OutputStream() {
            @Override
            public void write(int single) throws IOException {
                write(new byte[] {(byte) single}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int start, int length) throws IOException {
                if (!keep(bytes, start, length)) {
                    real.write(bytes, start, length);
                }
            }
        };
    }
}
