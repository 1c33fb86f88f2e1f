<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-ghc-eventlog">
    <comment>GHC eventlog</comment>
    <glob pattern="*.eventlog"/>
    <glob pattern="*.eventlog.gz"/>
    <glob pattern="*.eventlog.zst"/>
    <magic><match type="string" offset="0" value="hdrbhetb"/></magic>
  </mime-type>
  <mime-type type="text/x-ghc-heap-profile">
    <comment>GHC heap profile</comment>
    <sub-class-of type="text/plain"/>
    <!-- C++ headers share the ending, so the content decides. -->
    <glob pattern="*.hp"/>
    <magic priority="60">
      <match type="string" offset="0" value="JOB &quot;"/>
    </magic>
  </mime-type>
  <mime-type type="text/x-jvm-gc-log">
    <comment>JVM garbage collection log</comment>
    <sub-class-of type="text/plain"/>
    <!-- The weights beat *.log and the *.[1-9] of manual pages. Readers that find a plain suffix such as *.log
         try no other kind of pattern, so the usual endings are spelt out, and the content decides for gc-2027.log. -->
    <glob pattern="gc.log" weight="60"/>
    <glob pattern="*.gc.log" weight="60"/>
    <glob pattern="*-gc.log" weight="60"/>
    <glob pattern="*_gc.log" weight="60"/>
    <glob pattern="gc[-_.]*.log" weight="60"/>
    <glob pattern="gc.log.[0-9]*" weight="60"/>
    <glob pattern="*[-_.]gc.log.[0-9]*" weight="60"/>
    <glob pattern="verbosegc*" weight="60"/>
    <glob pattern="*.gclog"/>
    <glob pattern="*.log" weight="40"/>
    <magic priority="60">
      <match type="string" offset="0" value="[">
        <match type="string" offset="1:256" value="][gc"/>
      </match>
      <match type="string" offset="0:1024" value="\nCommandLine flags: -XX:"/>
      <match type="string" offset="0:64" value="&lt;verbosegc "/>
    </magic>
  </mime-type>
  <mime-type type="application/x-jfr">
    <comment>JDK Flight Recorder file</comment>
    <glob pattern="*.jfr"/>
    <glob pattern="*.jfr.gz"/>
    <magic><match type="string" offset="0" value="FLR\0"/></magic>
  </mime-type>
  <mime-type type="application/x-tuningfork-trace">
    <comment>TuningFork trace</comment>
    <glob pattern="*.trace" weight="30"/>
  </mime-type>
  <mime-type type="application/x-go-trace">
    <comment>Go execution trace</comment>
    <glob pattern="trace.out" weight="60"/>
    <glob pattern="*.trace" weight="30"/>
    <magic priority="60">
      <match type="string" offset="0" value="go 1."><match type="string" offset="7" value=" trace"/></match>
    </magic>
  </mime-type>
</mime-info>
