package org.apache.hadoop.fs;

import drover.host.Engine;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;

/** Reads the files that LOAD could. The engine finds them, and so knows that the result depends on them. */
public class FileSystem implements Closeable {
  public static FileSystem get(Configuration job) throws IOException {
    return new FileSystem();
  }

  public static FileSystem get(URI location, Configuration job) throws IOException {
    return get(job);
  }

  public boolean exists(Path path) throws IOException {
    return globStatus(path).length > 0;
  }

  public FSDataInputStream open(Path path) throws IOException {
    return new FSDataInputStream(new BufferedInputStream(new FileInputStream(local(path))));
  }

  public FileStatus getFileStatus(Path path) throws IOException {
    return new FileStatus(local(path));
  }

  public FileStatus[] globStatus(Path pattern) throws IOException {
    return Engine.locate(pattern.toString())
        .stream()
        .map(name -> new FileStatus(new File((String) name)))
        .toArray(FileStatus[] ::new);
  }

  public FileStatus[] listStatus(Path path) throws IOException {
    File found = local(path);
    File[] files = found.isDirectory() ? found.listFiles() : new File[] {found};
    return Arrays.stream(files).sorted().map(FileStatus::new).toArray(FileStatus[] ::new);
  }

  public void close() throws IOException {}

  private static File local(Path path) throws IOException {
    List<Object> matches = Engine.locate(path.toString());
    if (matches.size() != 1)
      throw new FileNotFoundException(path + (matches.isEmpty() ? " does not exist" : " matches several files"));
    return new File((String) matches.get(0));
  }
}
