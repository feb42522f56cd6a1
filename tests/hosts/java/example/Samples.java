package example;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Scanner;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.builtin.OutputSchema;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.impl.util.UDFContext;
import org.joda.time.DateTime;
import org.joda.time.format.DateTimeFormat;

/** Functions as people write them for Pig. */
public class Samples {
  @OutputSchema("padded:chararray")
  public static class Pad extends EvalFunc<String> {
    private final String filler;
    private final int width;

    public Pad(String filler, String width) {
      this.filler = filler;
      this.width = Integer.parseInt(width);
    }

    public String exec(Tuple input) throws IOException {
      String text = (String) input.get(0);
      while (text != null && text.length() < width) text = filler + text;
      return text;
    }
  }

  public static class Odd extends org.apache.pig.FilterFunc {
    public Boolean exec(Tuple input) throws IOException {
      return (Integer) input.get(0) % 2 == 1;
    }
  }

  public static class Same extends EvalFunc<Object> {
    public Object exec(Tuple input) throws IOException {
      return input.get(0);
    }
    public Schema outputSchema(Schema input) {
      return input;
    }
  }

  public static class Kind extends EvalFunc<String> {
    public String exec(Tuple input) throws IOException {
      return input.isNull(0) ? "NULL" : input.get(0).getClass().getSimpleName();
    }

    public List<FuncSpec> getArgToFuncMapping() {
      List<FuncSpec> overloads = new ArrayList<>();
      for (byte type : new byte[] {DataType.LONG, DataType.DOUBLE, DataType.CHARARRAY}) {
        overloads.add(new FuncSpec(getClass().getName(), new Schema(new FieldSchema(null, type))));
      }
      return overloads;
    }
  }

  /** Its arguments' names, which only outputSchema sees, and a property. */
  public static class Names extends EvalFunc<DataBag> {
    private String signature;

    public void setUDFContextSignature(String signature) {
      this.signature = signature;
    }

    public Schema outputSchema(Schema input) {
      UDFContext.getUDFContext().getUDFProperties(getClass()).put(signature, input);
      try {
        return new Schema(
            new FieldSchema("names", new Schema(new FieldSchema("name", DataType.CHARARRAY)), DataType.BAG));
      } catch (FrontendException e) {
        throw new RuntimeException(e);
      }
    }

    public DataBag exec(Tuple input) {
      UDFContext context = UDFContext.getUDFContext();
      DataBag names = BagFactory.getInstance().newDefaultBag();
      for (FieldSchema field : ((Schema) context.getUDFProperties(getClass()).get(signature)).getFields()) {
        names.add(TupleFactory.getInstance().newTuple(field.alias));
      }
      names.add(TupleFactory.getInstance().newTuple(context.getJobConf().get("greeting")));
      return names;
    }
  }

  static long total(Tuple input) throws IOException {
    long total = 0;
    for (Tuple member : (DataBag) input.get(0)) total += DataType.toLong(member.get(0));
    return total;
  }

  public static class Partial extends EvalFunc<Tuple> {
    public Tuple exec(Tuple input) throws IOException {
      return TupleFactory.getInstance().newTuple((Object) total(input));
    }
  }

  public static class Total extends EvalFunc<Long> {
    public Long exec(Tuple input) throws IOException {
      return total(input);
    }
  }

  public static class Staged extends org.apache.pig.AlgebraicEvalFunc<Long> {
    public String getInitial() {
      return Partial.class.getName();
    }
    public String getIntermed() {
      return Partial.class.getName();
    }
    public String getFinal() {
      return Total.class.getName();
    }
  }

  public static class OnlyStaged extends EvalFunc<Long> implements Algebraic {
    public Long exec(Tuple input) {
      throw new UnsupportedOperationException();
    }
    public String getInitial() {
      return Partial.class.getName();
    }
    public String getIntermed() {
      return Partial.class.getName();
    }
    public String getFinal() {
      return Total.class.getName();
    }
  }

  public static class Running extends org.apache.pig.AccumulatorEvalFunc<Long> {
    private long sum;

    public void accumulate(Tuple input) throws IOException {
      sum += total(input);
    }
    public Long getValue() {
      return sum;
    }
    public void cleanup() {
      sum = 0;
    }
  }

  public static class NextDay extends EvalFunc<String> {
    public String exec(Tuple input) throws IOException {
      DateTime next = DateTimeFormat.forPattern("dd/MM/yyyy").parseDateTime((String) input.get(0)).plusDays(1);
      return next.toString("EEE d MMM") + " " + new DateTime(next.toString());
    }
  }

  public static class Reformat extends EvalFunc<String> {
    public String exec(Tuple input) throws IOException {
      return DateTimeFormat.forPattern((String) input.get(1))
          .withOffsetParsed()
          .parseDateTime((String) input.get(0))
          .toString();
    }
  }

  /** One line by the distributed cache, and one by Hadoop's file system. */
  public static class Lookup extends org.apache.pig.PrimitiveEvalFunc<String, String> {
    public List<String> getCacheFiles() {
      return Arrays.asList("hdfs://cluster/lib/first.txt#cached");
    }

    public String exec(String folder) throws IOException {
      FileSystem files = FileSystem.get(UDFContext.getUDFContext().getJobConf());
      Path second = files.globStatus(new Path(folder, "s*.txt"))[0].getPath();
      org.apache.log4j.Logger.getLogger(getClass()).warn("reading " + second.getName());
      return new Scanner(new File("./cached")).next() + new Scanner(files.open(second)).next();
    }
  }

  /** DataFu's MD5 finds Base64 on Hadoop's class path. */
  public static class Encode extends org.apache.pig.PrimitiveEvalFunc<String, String> {
    public String exec(String text) {
      return new String(org.apache.commons.codec.binary.Base64.encodeBase64(text.getBytes()));
    }
  }

  public static class Input extends EvalFunc<String> {
    public String exec(Tuple input) {
      return getInputSchema().toString();
    }
  }

  public static class Halt extends EvalFunc<String> {
    public String exec(Tuple input) {
      Runtime.getRuntime().halt(7);
      return null;
    }
  }

  /** The test leaves this one out of the jar. */
  static class Absent {}

  public static class Needy extends EvalFunc<String> {
    public String exec(Tuple input) {
      return new Absent().toString();
    }
  }
}
