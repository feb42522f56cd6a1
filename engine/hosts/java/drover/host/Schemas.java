package drover.host;

import java.util.Arrays;
import java.util.List;
import org.apache.pig.data.DefaultTuple;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** Schemas to and from the fields of a message. */
final class Schemas {
  static Schema schema(Tuple fields) {
    if (fields == null)
      return null;
    Schema schema = new Schema();
    for (Object each : fields) {
      List<Object> parts = ((Tuple) each).getAll();
      FieldSchema field = new FieldSchema((String) parts.get(0), Kind.TYPES[(Integer) parts.get(1)]);
      field.schema = schema((Tuple) parts.get(2));
      schema.add(field);
    }
    return schema;
  }

  static Tuple fields(Schema schema) {
    if (schema == null)
      return null;
    Tuple fields = new DefaultTuple();
    for (FieldSchema field : schema.getFields()) {
      fields.append(
          TupleFactory.getInstance().newTuple(Arrays.asList(field.alias, Kind.of(field.type), fields(field.schema))));
    }
    return fields;
  }
}
