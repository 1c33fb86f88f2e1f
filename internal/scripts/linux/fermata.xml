<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-ghc-eventlog">
    <comment>GHC eventlog</comment>
    <glob pattern="*.eventlog"/>
    <glob pattern="*.eventlog.gz"/>
    <glob pattern="*.eventlog.zst"/>
    <magic><match type="string" offset="0" value="hdrbhetb"/></magic>
  </mime-type>
  <mime-type type="text/x-jvm-gc-log">
    <comment>JVM garbage collection log</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="gc.log"/>
    <glob pattern="gc.log.[0-9]*"/>
    <glob pattern="gc[-_.]*.log"/>
    <glob pattern="*[-_.]gc.log"/>
    <glob pattern="*.gclog"/>
  </mime-type>
  <mime-type type="application/x-tuningfork-trace">
    <comment>TuningFork trace</comment>
    <glob pattern="*.trace" weight="30"/>
  </mime-type>
</mime-info>
