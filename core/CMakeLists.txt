# One library a folder, from the bottom up. A folder includes only from those before it, and the build checks that.
set(folders base model read compile run hardware project explore workbench)

lutra_library(base base USES fmt::fmt Threads::Threads)
lutra_embed(lutra_base export/* hls/* verilog/* estimator/* parts/* icons/* python/*.py)
lutra_library(model model USES lutra_base)
lutra_library(read read USES lutra_model nlohmann_json::nlohmann_json PRIVATE HDF5::HDF5 PkgConfig::libzip ICU::uc
    onnx_proto)
lutra_library(compile compile USES lutra_read)
# Highway includes a file of kernels again for each instruction set.
lutra_library(run run USES lutra_compile PRIVATE hwy::hwy ALONE float_kernels.cpp lane_kernels.cpp product_kernels.cpp)
lutra_library(hardware hardware USES lutra_run PRIVATE pugixml::pugixml onnx_proto)
lutra_library(project project USES lutra_hardware PRIVATE SQLite::SQLite3 yaml-cpp)
lutra_library(explore explore USES lutra_project PRIVATE hwy::hwy ALONE pass_kernels.cpp tally_kernels.cpp)
lutra_library(workbench workbench USES lutra_explore)

lutra_check_imports(lutra_workbench ${folders})
