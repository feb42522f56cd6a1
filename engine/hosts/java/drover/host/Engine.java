package drover.host;

import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.parser.ParserException;

/** The connection to drover, which is this process's standard input. */
public final class Engine {
  private static final DataInputStream IN = new DataInputStream(new FileInputStream(FileDescriptor.in));
  private static final OutputStream OUT = new FileOutputStream(FileDescriptor.in);

  /** Null when drover has gone. */
  static Decoder receive() throws IOException {
    byte[] header = new byte[4];
    try {
      IN.readFully(header);
    } catch (IOException e) {
      return null;
    }
    byte[] body = new byte[Integer.reverseBytes(ByteBuffer.wrap(header).getInt())];
    IN.readFully(body);
    return new Decoder(body, body.length);
  }

  static void send(Encoder message) throws IOException {
    message.sendTo(OUT);
  }

  public static Schema parseSchema(String text) throws ParserException {
    try {
      return Schemas.schema((Tuple) ask("schema", text));
    } catch (IllegalArgumentException e) {
      throw new ParserException(e.getMessage());
    }
  }

  /** The local files and folders that a location or glob means, after the script's mounts. */
  public static List<Object> locate(String location) throws IOException {
    try {
      return ((Tuple) ask("locate", location)).getAll();
    } catch (IllegalArgumentException e) {
      throw new IOException(e.getMessage());
    }
  }

  private static synchronized Object ask(String verb, Object... values) {
    try {
      send(new Encoder().start(verb, values));
      List<Object> answer = Objects.requireNonNull(receive()).rest();
      if (answer.get(0).equals("failed"))
        throw new IllegalArgumentException((String) answer.get(1));
      return answer.get(1);
    } catch (IOException e) {
      throw new java.io.UncheckedIOException(e);
    }
  }
}
