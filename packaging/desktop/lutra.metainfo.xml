<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>lutra.desktop</id>
  <name>Lutra</name>
  <summary>Fit neural networks into FPGAs</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>Apache-2.0 AND GPL-3.0-only</project_license>
  <description>
    <p>
      Lutra opens a Keras, QKeras or ONNX model as a graph. Change the precision, reuse factor or strategy of a layer,
      and it shows the accuracy, emulated bit for bit, beside estimates of latency and resources.
    </p>
    <ul>
      <li>Find the layer where fixed point loses accuracy, and why</li>
      <li>Sweep and search designs, and keep the results in one project file</li>
      <li>Export Verilog or a Vitis HLS project with a test bench that checks itself</li>
    </ul>
  </description>
  <launchable type="desktop-id">lutra.desktop</launchable>
  <provides>
    <binary>lutra</binary>
    <binary>lutra-cli</binary>
    <mediatype>application/x-lutra-project</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
