package org.apache.pig.data;

import java.io.DataInput;
import java.io.DataOutput;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.pig.backend.executionengine.ExecException;

/** A tuple over a list. */
public class DefaultTuple implements Tuple {
  protected List<Object> mFields;

  public DefaultTuple() {
    this(new ArrayList<>());
  }
  DefaultTuple(List<Object> fields) {
    mFields = fields;
  }

  public int size() {
    return mFields.size();
  }
  public Object get(int field) throws ExecException {
    return mFields.get(field);
  }
  public List<Object> getAll() {
    return mFields;
  }
  public void set(int field, Object value) throws ExecException {
    mFields.set(field, value);
  }
  public void append(Object value) {
    mFields.add(value);
  }
  public void reference(Tuple other) {
    mFields = other.getAll();
  }
  public boolean isNull(int field) throws ExecException {
    return get(field) == null;
  }
  public byte getType(int field) throws ExecException {
    return DataType.findType(get(field));
  }
  public Iterator<Object> iterator() {
    return mFields.iterator();
  }
  public long getMemorySize() {
    return 64 + 32L * size();
  }

  public String toDelimitedString(String delimiter) {
    StringJoiner text = new StringJoiner(delimiter);
    for (Object field : mFields) text.add(field == null ? "" : field.toString());
    return text.toString();
  }

  @Override
  @SuppressWarnings("unchecked")
  public String toString() {
    StringJoiner text = new StringJoiner(",", "(", ")");
    for (Object field : mFields) {
      text.add(field instanceof Map ? DataType.mapToString((Map<String, Object>) field)
              : field == null       ? ""
                                    : field.toString());
    }
    return text.toString();
  }

  @Override
  public int compareTo(Object other) {
    if (!(other instanceof Tuple))
      return DataType.compare(this, other);
    return DataType.compareInOrder(mFields, ((Tuple) other).getAll());
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Tuple && compareTo(other) == 0;
  }

  // Pig's formula: it decides the order of results that a function collects in a HashMap.
  @Override
  public int hashCode() {
    int hash = 17;
    for (Object field : mFields) {
      if (field != null)
        hash = 31 * hash + field.hashCode();
    }
    return hash;
  }

  public void write(DataOutput out) {
    throw DataType.noSerialization();
  }
  public void readFields(DataInput in) {
    throw DataType.noSerialization();
  }
}
