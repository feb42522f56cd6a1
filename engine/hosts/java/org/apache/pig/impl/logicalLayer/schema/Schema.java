package org.apache.pig.impl.logicalLayer.schema;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.FrontendException;

/** The fields of a function's arguments, of its result, or of a container. */
public class Schema implements Serializable, Cloneable {
  /** A bag's schema is its one tuple or, in older functions, that tuple's fields. A map's is its one value. */
  public static class FieldSchema implements Serializable, Cloneable {
    public String alias;
    public byte type;
    public Schema schema;
    public String canonicalName;

    public FieldSchema(String alias, byte type) {
      this.alias = alias;
      this.type = type;
    }

    public FieldSchema(String alias, Schema schema) {
      this(alias, DataType.TUPLE);
      this.schema = schema;
    }

    public FieldSchema(String alias, Schema schema, byte type) throws FrontendException {
      this(alias, type);
      this.schema = schema;
      if (schema != null && !DataType.isSchemaType(type)) {
        throw new FrontendException("only a tuple, bag or map has a schema, not " + DataType.findTypeName(type));
      }
    }

    public FieldSchema(FieldSchema other) {
      this(other == null ? null : other.alias, other == null ? DataType.UNKNOWN : other.type);
      if (other != null && other.schema != null)
        schema = new Schema(other.schema);
    }

    public static boolean equals(FieldSchema a, FieldSchema b, boolean relaxInner, boolean relaxAlias) {
      return a != null && b != null && a.type == b.type && (relaxAlias || Objects.equals(a.alias, b.alias))
          && (relaxInner || Schema.equals(a.schema, b.schema, false, relaxAlias));
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof FieldSchema && equals(this, (FieldSchema) other, false, false);
    }
    @Override
    public int hashCode() {
      return Objects.hash(alias, type, schema);
    }
    @Override
    public FieldSchema clone() throws CloneNotSupportedException {
      return new FieldSchema(this);
    }
    @Override
    public String toString() {
      return (alias == null ? "" : alias + ": ") + DataType.findTypeName(type)
          + (schema == null ? "" : "(" + schema + ")");
    }
  }

  private final List<FieldSchema> fields;
  private boolean twoLevelAccess;

  public Schema() {
    this(new ArrayList<>());
  }
  public Schema(List<FieldSchema> fields) {
    this.fields = fields;
  }
  public Schema(FieldSchema field) {
    this();
    add(field);
  }
  public Schema(Schema other) {
    this();
    if (other != null)
      other.fields.forEach(field -> add(new FieldSchema(field)));
  }

  public static Schema generateNestedSchema(byte container, byte... types) throws FrontendException {
    Schema inner = new Schema();
    for (byte type : types) inner.add(new FieldSchema(null, type));
    return new Schema(new FieldSchema(null, inner, container));
  }

  public int size() {
    return fields.size();
  }
  public void add(FieldSchema field) {
    fields.add(field);
  }
  public List<FieldSchema> getFields() {
    return fields;
  }

  public FieldSchema getField(int position) throws FrontendException {
    if (position >= size())
      throw new FrontendException("there is no field $" + position + " in " + this);
    return fields.get(position);
  }

  public FieldSchema getField(String alias) throws FrontendException {
    int position = getPosition(alias);
    return position < 0 ? null : fields.get(position);
  }

  /** An exact name wins; otherwise one field only may end in it, after "::". */
  public int getPosition(String alias) throws FrontendException {
    for (int i = 0; i < size(); i++) {
      if (alias != null && alias.equals(fields.get(i).alias))
        return i;
    }
    int found = -1;
    for (int i = 0; i < size(); i++) {
      if (fields.get(i).alias == null || !fields.get(i).alias.endsWith("::" + alias))
        continue;
      if (found >= 0)
        throw new FrontendException("'" + alias + "' names more than one field of " + this);
      found = i;
    }
    return found;
  }

  public FieldSchema getFieldSubNameMatch(String alias) throws FrontendException {
    int position = getPositionSubName(alias);
    return position < 0 ? null : fields.get(position);
  }

  /** Also finds "n" when asked for "a::n". */
  public int getPositionSubName(String alias) throws FrontendException {
    int position = getPosition(alias);
    boolean prefixed = alias != null && alias.contains("::");
    return position < 0 && prefixed ? getPositionSubName(alias.substring(alias.indexOf("::") + 2)) : position;
  }

  public Set<String> getAliases() {
    Set<String> aliases = new HashSet<>();
    for (FieldSchema field : fields) {
      if (field != null && field.alias != null)
        aliases.add(field.alias);
    }
    return aliases;
  }

  public boolean isTwoLevelAccessRequired() {
    return twoLevelAccess;
  }
  public void setTwoLevelAccessRequired(boolean required) {
    twoLevelAccess = required;
  }

  public static boolean equals(Schema a, Schema b, boolean relaxInner, boolean relaxAlias) {
    if (a == null || b == null || a.size() != b.size())
      return a == b;
    for (int i = 0; i < a.size(); i++) {
      if (!FieldSchema.equals(a.fields.get(i), b.fields.get(i), relaxInner, relaxAlias))
        return false;
    }
    return true;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Schema && equals(this, (Schema) other, false, false);
  }
  @Override
  public int hashCode() {
    return fields.hashCode();
  }
  @Override
  public Schema clone() throws CloneNotSupportedException {
    return new Schema(this);
  }
  @Override
  public String toString() {
    return describe(this, DataType.BAG);
  }
  public String prettyPrint() {
    return toString();
  }

  public static void stringifySchema(StringBuilder out, Schema schema, byte container) throws FrontendException {
    out.append(describe(schema, container));
  }

  private static String describe(Schema schema, byte container) {
    String brackets = container == DataType.TUPLE ? "()" : container == DataType.MAP ? "[]" : "{}";
    StringJoiner text =
        new StringJoiner(",", (container == DataType.MAP ? "map" : "") + brackets.charAt(0), brackets.substring(1));
    for (FieldSchema field : schema == null ? Collections.<FieldSchema>emptyList() : schema.fields) {
      String type =
          DataType.isComplex(field.type) ? describe(field.schema, field.type) : DataType.findTypeName(field.type);
      text.add(field.alias == null ? type : field.alias + ": " + type);
    }
    return text.toString();
  }
}
