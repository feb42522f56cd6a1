package org.apache.pig.impl.util;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;

/**
 * What a function keeps between outputSchema and exec, and the script's properties. Every process that runs a
 * function calls its outputSchema first, so nothing needs to be sent from one to another.
 */
public class UDFContext {
  private static final UDFContext INSTANCE = new UDFContext();

  private final Map<List<Object>, Properties> kept = new java.util.concurrent.ConcurrentHashMap<>();
  private Properties script = new Properties();
  private Configuration job;

  public static UDFContext getUDFContext() {
    return INSTANCE;
  }

  public Properties getUDFProperties(Class<?> function) {
    return getUDFProperties(function, null);
  }
  public Properties getUDFProperties(Class<?> function, String[] arguments) {
    List<Object> key = Arrays.asList(function.getName(), arguments == null ? null : Arrays.asList(arguments.clone()));
    return kept.computeIfAbsent(key, unused -> new Properties());
  }

  public Properties getClientSystemProps() {
    return script;
  }
  public void setClientSystemProps(Properties properties) {
    script = properties;
  }

  /** Null while the script is being checked. */
  public Configuration getJobConf() {
    return job;
  }
  public void addJobConf(Configuration job) {
    this.job = job;
  }
  public boolean isFrontend() {
    return job == null;
  }
  public boolean isUDFConfEmpty() {
    return kept.isEmpty();
  }
}
