<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- The one folder that the image lets its user keep data in. -->
  <property>
    <name>javax.jdo.option.ConnectionURL</name>
    <value>jdbc:derby:/opt/hive/data/warehouse/_derby;create=true</value>
  </property>
  <property>
    <name>hive.metastore.warehouse.dir</name>
    <value>/opt/hive/data/warehouse</value>
  </property>
</configuration>
