package drover.host;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs users' Java functions for drover, until it hangs up. engine/hosts/wire.h describes the requests. */
public final class Main {
  private final Map<Integer, Call> open = new HashMap<>();
  private final Encoder reply = new Encoder();
  private int lastOpened;

  public static void main(String[] unused) throws IOException {
    System.setIn(new ByteArrayInputStream(new byte[0]));
    Main host = new Main();
    for (Decoder request; (request = Engine.receive()) != null;) {
      try {
        host.answer(request);
      } catch (Throwable thrown) {
        Failure failure = thrown instanceof Failure ? (Failure) thrown : new Failure(thrown);
        host.reply.start("failed", failure.summary(), failure.details());
      }
      System.out.flush();
      Engine.send(host.reply);
    }
    System.exit(0); // a function may have left threads behind
  }

  private void answer(Decoder request) throws IOException {
    String verb = (String) request.value();
    switch (verb) {
      case "find": reply.start("done", firstClass(request.rest())); break;
      case "bind": reply.start("done", new Call(request.rest()).describe()); break;
      case "open":
        Call call = new Call(request.rest());
        call.open();
        open.put(++lastOpened, call);
        reply.start("done", lastOpened);
        break;
      case "call": run(open.get((Integer) request.value()), (Integer) request.value(), request); break;
      case "close":
        open.remove((Integer) request.value()).close();
        reply.start("done");
        break;
      default: throw new Refusal("unknown request " + verb);
    }
  }

  private static Object firstClass(List<Object> names) {
    return names.stream()
        .filter(name -> ClassLoader.getSystemResource(((String) name).replace('.', '/') + ".class") != null)
        .findFirst()
        .orElse(null);
  }

  private void run(Call call, int rows, Decoder request) {
    List<Object[]> columns = new ArrayList<>();
    while (request.hasMore()) columns.add(request.column(rows));
    int start = reply.start("done", (int) Kind.ANY, null).open(Kind.BYTES);
    call.run(rows, columns.toArray(new Object[0][]), reply);
    reply.close(start);
  }
}
