package truemark;

/** The harness's two programs. Each talks to the host on descriptor 3. */
public final class Main {
    public static void main(String[] args) throws Exception {
        Channel host = new Channel(3);
        if (args[0].equals("compile")) {
            new CompileServer(host).serve();
        } else {
            Runner.run(host);
        }
    }
}
