<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.coppice</groupId>
    <artifactId>coppice</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>coppice-embedded</artifactId>
  <description>The public Java API and the JDBC driver.</description>

  <dependencies>
    <dependency>
      <groupId>io.coppice</groupId>
      <artifactId>coppice-postgres</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.coppice</groupId>
      <artifactId>coppice-capture</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.coppice</groupId>
      <artifactId>coppice-lake</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
