package org.apache.hadoop.fs;

import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;

/** A location, as a script would write it. */
public class Path {
  private final String text;

  public Path(String text) {
    this.text = text;
  }

  public Path(URI location) {
    this(location.toString());
  }

  public Path(String parent, String child) {
    this(child.startsWith("/") ? child : parent + "/" + child);
  }

  public Path(Path parent, String child) {
    this(parent.text, child);
  }

  public String getName() {
    return new java.io.File(text).getName();
  }

  public URI toUri() {
    return URI.create(text.replace(" ", "%20"));
  }

  public FileSystem getFileSystem(Configuration job) throws IOException {
    return FileSystem.get(job);
  }

  @Override
  public String toString() {
    return text;
  }
}
