# All that builds and runs Lutra without root. See "Without root" in docs/installing.md.
name: lutra
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Tools
  - cxx-compiler
  - c-compiler
  - cmake >=3.25
  - ninja
  - make
  - pkg-config
  # Libraries
  - cli11
  - fmt
  - hdf5
  - icu
  - libhwy
  - libprotobuf
  - libsqlite
  - libzip
  - nlohmann_json
  - libonnx
  - pugixml
  - yaml-cpp
  # The window
  - qt6-main
  - qt6-charts
  - libgl-devel
  - libopengl-devel
  # Verify and Synthesise under the Verilog back end
  - verilator
  - yosys
  # ROOT and Parquet
  - python
  - uproot
  - awkward
  - pyarrow
