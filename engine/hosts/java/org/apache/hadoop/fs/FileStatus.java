package org.apache.hadoop.fs;

import java.io.File;

/** What is known of a file or folder. */
public class FileStatus {
  private final File file;

  FileStatus(File file) {
    this.file = file;
  }

  public Path getPath() {
    return new Path(file.getPath());
  }

  public long getLen() {
    return file.length();
  }

  public boolean isFile() {
    return file.isFile();
  }

  public boolean isDirectory() {
    return file.isDirectory();
  }

  public boolean isDir() {
    return isDirectory();
  }
}
