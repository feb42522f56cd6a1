package org.apache.pig.tools.pigstats;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.mapreduce.Counter;

/** Hadoop's counters and progress. A function may use them, but nothing shows them. */
public class PigStatusReporter {
  private static final PigStatusReporter INSTANCE = new PigStatusReporter();

  public static PigStatusReporter getInstance() {
    return INSTANCE;
  }

  public Counter getCounter(Enum<?> name) {
    return getCounter(name.getDeclaringClass().getName(), name.name());
  }
  public Counter getCounter(String group, String name) {
    return counters.computeIfAbsent(Arrays.asList(group, name), unused -> new Count());
  }

  public boolean incrCounter(Enum<?> name, long amount) {
    getCounter(name).increment(amount);
    return true;
  }
  public boolean incrCounter(String group, String name, long amount) {
    getCounter(group, name).increment(amount);
    return true;
  }

  public void progress() {}
  public void setStatus(String status) {}
  public float getProgress() {
    return 0;
  }

  private final Map<List<String>, Counter> counters = new HashMap<>();

  private static class Count implements Counter {
    private long value;

    public long getValue() {
      return value;
    }
    public void setValue(long value) {
      this.value = value;
    }
    public void increment(long amount) {
      value += amount;
    }
  }
}
