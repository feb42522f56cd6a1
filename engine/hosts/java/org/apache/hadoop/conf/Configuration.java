package org.apache.hadoop.conf;

import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;

/** The script's properties, as functions read them from UDFContext. */
public class Configuration implements Iterable<Map.Entry<String, String>> {
  private final Map<String, String> values = new HashMap<>();

  public Configuration() {}
  public Configuration(boolean withDefaults) {}

  public Configuration(Configuration other) {
    values.putAll(other.values);
  }

  public void set(String name, String value) {
    values.put(name, value);
  }
  public String get(String name) {
    return values.get(name);
  }
  public String get(String name, String otherwise) {
    return values.getOrDefault(name, otherwise);
  }
  public int getInt(String name, int otherwise) {
    return Integer.parseInt(trimmed(name, otherwise));
  }
  public long getLong(String name, long otherwise) {
    return Long.parseLong(trimmed(name, otherwise));
  }
  public float getFloat(String name, float otherwise) {
    return Float.parseFloat(trimmed(name, otherwise));
  }
  public double getDouble(String name, double otherwise) {
    return Double.parseDouble(trimmed(name, otherwise));
  }
  public boolean getBoolean(String name, boolean otherwise) {
    return trimmed(name, otherwise).equalsIgnoreCase(String.valueOf(!otherwise)) != otherwise;
  }
  public Iterator<Map.Entry<String, String>> iterator() {
    return values.entrySet().iterator();
  }

  private String trimmed(String name, Object otherwise) {
    return get(name, otherwise.toString()).trim();
  }
}
