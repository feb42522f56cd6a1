package org.apache.pig.data;

import java.io.Serializable;
import java.util.List;
import org.apache.hadoop.io.WritableComparable;
import org.apache.pig.backend.executionengine.ExecException;

/** A row, or a tuple inside one. */
@SuppressWarnings("rawtypes")
public interface Tuple extends WritableComparable, Serializable, Iterable<Object> {
  byte NULL = 0;
  byte NOTNULL = 1;

  int size();
  Object get(int field) throws ExecException;
  List<Object> getAll();
  void set(int field, Object value) throws ExecException;
  void append(Object value);
  void reference(Tuple other);
  boolean isNull(int field) throws ExecException;
  byte getType(int field) throws ExecException;
  long getMemorySize();
  String toDelimitedString(String delimiter) throws ExecException;
}
