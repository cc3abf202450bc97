<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.clscope.CLScope</id>
  <name>CLScope</name>
  <summary>Measure, chart and compare OpenCL devices</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      CLScope measures transfers, migration, shared virtual memory and kernels on any OpenCL device, checks every
      result, and charts the curves as they grow. It advises on how to move data and compares drivers and nodes.
    </p>
  </description>
  <launchable type="desktop-id">org.clscope.CLScope.desktop</launchable>
  <provides>
    <binary>clscope</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
